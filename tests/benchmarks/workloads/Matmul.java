package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Parallel;
import java.util.List;
import java.util.stream.IntStream;

/** The matrix product as people write it: dimension 0 is the row, so neighbouring items stride through memory. */
final class Matmul extends Job implements Lambdas {
    static final class Worker extends Kernel {
        final float[] left;
        final float[] right;
        final float[] product;
        final int inner;
        final int columns;

        Worker(float[] left, float[] right, float[] product, int inner, int columns) {
            this.left = left;
            this.right = right;
            this.product = product;
            this.inner = inner;
            this.columns = columns;
        }

        @Override
        public void run() {
            int i = getGlobalId(0);
            int j = getGlobalId(1);
            float value = 0;
            for (int k = 0; k < inner; k++) {
                value += left[k + i * inner] * right[k * columns + j];
            }
            product[i * columns + j] = value;
        }
    }

    /** How many rows the check works on at a time, so that it reads the right matrix less often. */
    private static final int BAND = 16;

    private final int rows;
    private final boolean anew;
    private final Range range;
    private Worker kernel;

    private Matmul(int rows, int inner, int columns, boolean anew) {
        this.rows = rows;
        this.anew = anew;
        kernel = new Worker(Dice.floats(rows * inner, 1), Dice.floats(inner * columns, 2), new float[rows * columns],
                inner, columns);
        range = Range.create2D(rows, columns);
    }

    /** Scaling changes the number of rows alone. */
    static Job square(Size size) {
        return new Matmul(size.count(512, 4096), size.unscaled(512, 4096), size.unscaled(512, 4096), false);
    }

    /** A training loop's habit: a new kernel for each product, never disposed. */
    static Job anewEachTime(Size size) {
        return new Matmul(size.count(64, 64), 784, 128, true);
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        if (anew) {
            kernel = new Worker(kernel.left, kernel.right, kernel.product, kernel.inner, kernel.columns);
        }
        kernel.execute(anew ? Range.create2D(rows, kernel.columns) : range);
    }

    @Override
    public void lambda() {
        float[] left = kernel.left;
        float[] right = kernel.right;
        float[] product = kernel.product;
        int inner = kernel.inner;
        int columns = kernel.columns;
        Parallel.forEach(rows, columns, (i, j) -> {
            float value = 0;
            for (int k = 0; k < inner; k++) {
                value += left[k + i * inner] * right[k * columns + j];
            }
            product[i * columns + j] = value;
        });
    }

    @Override
    void stream() {
        float[] left = kernel.left;
        float[] right = kernel.right;
        float[] product = kernel.product;
        int inner = kernel.inner;
        int columns = kernel.columns;
        IntStream.range(0, rows).parallel().forEach(i -> {
            for (int j = 0; j < columns; j++) {
                float value = 0;
                for (int k = 0; k < inner; k++) {
                    value += left[k + i * inner] * right[k * columns + j];
                }
                product[i * columns + j] = value;
            }
        });
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("matmul.cl", device.in(kernel.left), device.in(kernel.right), device.out(kernel.product), rows);
        if (device.isCpu()) {
            return () -> device.launch(rows / 16, rows / 4, 1, 16);
        }
        return () -> device.launch(rows / 8, rows / 8, 16, 16);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.left, kernel.right);
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.product);
    }

    Runnable withClBlast(HandDevice device) {
        HandDevice.Buffer left = device.in(kernel.left);
        HandDevice.Buffer right = device.in(kernel.right);
        HandDevice.Buffer product = device.out(kernel.product);
        return () -> device.multiply(left, right, product, rows);
    }

    @Override
    void check(Accuracy accuracy) {
        IntStream.range(0, rows / BAND).parallel().forEach(band -> check(accuracy, band * BAND));
    }

    /** Checks every cell. Going along rows keeps the order of each sum and lets the JVM use vectors. */
    private void check(Accuracy accuracy, int firstRow) {
        int columns = kernel.columns;
        float[][] sums = new float[BAND][columns];
        float[] line = new float[columns];
        for (int k = 0; k < kernel.inner; k++) {
            System.arraycopy(kernel.right, k * columns, line, 0, columns);
            for (int row = 0; row < BAND; row++) {
                addMultiple(sums[row], kernel.left[(firstRow + row) * kernel.inner + k], line);
            }
        }
        for (int row = 0; row < BAND; row++) {
            for (int j = 0; j < columns; j++) {
                accuracy.same(kernel.product[(firstRow + row) * columns + j], sums[row][j], 1e-4 * sums[row][j]);
            }
        }
    }

    private static void addMultiple(float[] sums, float factor, float[] line) {
        for (int j = 0; j < sums.length; j++) {
            sums[j] += factor * line[j];
        }
    }
}
