package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Parallel;
import java.util.List;
import java.util.stream.IntStream;

/** Next to no arithmetic: small, it times a launch; large, the copies or the memory. */
final class Saxpy extends Job implements Lambdas {
    static final class Worker extends Kernel {
        final float[] x;
        final float[] y;
        final float[] out;

        Worker(int length) {
            x = Dice.floats(length, 1);
            y = Dice.floats(length, 2);
            out = new float[length];
        }

        @Override
        public void run() {
            int i = getGlobalId();
            out[i] = 2f * x[i] + y[i];
        }
    }

    private final Worker kernel;
    private final Range range;

    Saxpy(int length) {
        kernel = new Worker(length);
        range = Range.create(length);
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(range);
    }

    @Override
    public void lambda() {
        float[] x = kernel.x;
        float[] y = kernel.y;
        float[] out = kernel.out;
        Parallel.forEach(out.length, i -> out[i] = 2f * x[i] + y[i]);
    }

    @Override
    void stream() {
        float[] x = kernel.x;
        float[] y = kernel.y;
        float[] out = kernel.out;
        IntStream.range(0, out.length).parallel().forEach(i -> out[i] = 2f * x[i] + y[i]);
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("saxpy.cl", device.in(kernel.x), device.in(kernel.y), device.out(kernel.out));
        return () -> device.launch(kernel.out.length / (device.isCpu() ? 16 : 4), device.isCpu() ? 64 : 256);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.x, kernel.y);
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.out);
    }

    @Override
    void check(Accuracy accuracy) {
        for (int i = 0; i < kernel.out.length; i++) {
            accuracy.same(kernel.out[i], 2f * kernel.x[i] + kernel.y[i], 1e-6);
        }
    }
}
