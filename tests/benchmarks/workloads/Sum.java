package workloads;

import com.aparapi.Kernel;
import dev.kernlift.Parallel;
import java.util.List;
import java.util.stream.IntStream;

/** The sum of many floats, as a double. They are small whole numbers, so every order gives the same. */
final class Sum extends Job implements Lambdas {
    private final float[] values;
    private long expected;
    private double sum;

    Sum(Size size) {
        values = new float[size.count(1 << 25, 1 << 28)];
        for (int i = 0; i < values.length; i++) {
            values[i] = i * 0x9e3779b1 >>> 22;
            expected += (long) values[i];
        }
    }

    @Override
    public void lambda() {
        sum = Parallel.sumDouble(values.length, i -> values[i]);
    }

    @Override
    void stream() {
        sum = IntStream.range(0, values.length).parallel().mapToDouble(i -> values[i]).reduce(0, Double::sum);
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
        return List.of(values);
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
