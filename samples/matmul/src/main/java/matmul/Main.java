package matmul;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.util.Arrays;
import java.util.Random;

/** Multiplies two random matrices on the best device, compares the result with plain Java, and prints the speed. */
public final class Main {
    private static final int DEFAULT_SIZE = 1000;
    private static final int LARGEST_SIZE = 8192;
    private static final int REPEATS = 5;

    private Main() {}

    public static void main(String[] args) {
        int size = args.length == 0 ? DEFAULT_SIZE : parseSize(args[0].trim());
        Random random = new Random(1);
        float[] left = randomMatrix(size, random);
        float[] right = randomMatrix(size, random);
        float[] result = new float[size * size];

        Product kernel = new Product(left, right, result, size);
        Range range = Range.create2D(size, size);
        double first = milliseconds(() -> kernel.execute(range));
        double[] later = new double[REPEATS];
        Arrays.setAll(later, i -> milliseconds(() -> kernel.execute(range)));
        Arrays.sort(later);
        System.out.println("Device:     " + describe(kernel.getTargetDevice()));

        float[] expected = new float[size * size];
        double plain = milliseconds(() -> multiplyInJava(left, right, expected, size));
        int wrong = Arrays.mismatch(expected, result);
        if (wrong >= 0) {
            System.out.printf("Check:      FAILED: cell %d is %s, Java gives %s%n",
                    wrong, result[wrong], expected[wrong]);
            System.exit(1);
        }
        System.out.printf("Check:      all %d x %d cells equal Java's, bit for bit%n", size, size);
        double median = later[REPEATS / 2];
        System.out.printf("Speed:      %.2f ms, %.1f GFLOP/s, copies included (%.0f ms the first time)%n",
                median, 2e-6 * size * size * size / median, first);
        System.out.printf("Plain Java: %.2f ms for the same loop, run once on one thread%n", plain);
    }

    private static void multiplyInJava(float[] left, float[] right, float[] result, int size) {
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                float sum = 0;
                for (int k = 0; k < size; k++) {
                    sum += left[row * size + k] * right[k * size + column];
                }
                result[row * size + column] = sum;
            }
        }
    }

    private static int parseSize(String text) {
        int size = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (size < 1 || size > LARGEST_SIZE) {
            System.err.println("The size must be a whole number from 1 to " + LARGEST_SIZE + ", not '" + text + "'.");
            System.exit(2);
        }
        return size;
    }

    private static float[] randomMatrix(int size, Random random) {
        float[] values = new float[size * size];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat() - 0.5f;
        }
        return values;
    }

    private static String describe(Device device) {
        if (device instanceof OpenCLDevice) {
            return ((OpenCLDevice) device).getName() + " (OpenCL " + device.getType() + ")";
        }
        return device.getShortDescription() + " (not an OpenCL device)";
    }

    private static double milliseconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
