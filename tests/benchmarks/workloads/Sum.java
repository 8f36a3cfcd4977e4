package workloads;

import com.aparapi.Kernel;
import dev.kernlift.Parallel;
import java.util.List;
import java.util.stream.IntStream;

/** The sum of many floats, as a double. They are small whole numbers, so every order gives the same. */
final class Sum extends Job implements Lambdas {
    /** One array, unless it would be too long. */
    private final float[][] parts;
    private long expected;
    private double sum;

    Sum(Size size) {
        long count = size.longCount(1 << 25, 1 << 28);
        int arrays = (int) (count / Integer.MAX_VALUE) + 1;
        parts = new float[arrays][(int) (count / arrays)];
        for (float[] values : parts) {
            for (int i = 0; i < values.length; i++) {
                values[i] = i * 0x9e3779b1 >>> 22;
                expected += (long) values[i];
            }
        }
    }

    @Override
    public void lambda() {
        sum = 0;
        for (float[] values : parts) {
            sum += Parallel.sumDouble(values.length, i -> values[i]);
        }
    }

    @Override
    void stream() {
        sum = 0;
        for (float[] values : parts) {
            sum += IntStream.range(0, values.length).parallel().mapToDouble(i -> values[i]).reduce(0, Double::sum);
        }
    }

    @Override
    Kernel kernel() {
        throw onlyAsLambda();
    }

    @Override
    void execute() {
        throw onlyAsLambda();
    }

    @Override
    Runnable byHand(HandDevice device) {
        throw onlyAsLambda();
    }

    @Override
    List<Object> inputs() {
        return List.of((Object[]) parts);
    }

    @Override
    List<Object> outputs() {
        return List.of();
    }

    @Override
    void check(Accuracy accuracy) {
        Accuracy.near(sum, expected, 0);
    }

    private static UnsupportedOperationException onlyAsLambda() {
        return new UnsupportedOperationException("the sum is written only as a lambda and a stream");
    }
}
