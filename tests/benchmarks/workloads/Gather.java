package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.List;
import java.util.stream.IntStream;

/** Reads through an array of indices, so that its bounds check cannot be proven away. */
final class Gather extends Job {
    static final class Worker extends Kernel {
        final float[] table;
        final int[] indices;
        final float[] out;

        Worker(int length, int entries) {
            table = Dice.floats(entries, 6);
            indices = new Dice(7).below(entries, length);
            out = new float[length];
        }

        @Override
        public void run() {
            int i = getGlobalId();
            out[i] = table[indices[i]];
        }
    }

    private final Worker kernel;

    Gather(Size size) {
        kernel = new Worker(size.count(1 << 22, 1 << 26), size.unscaled(1 << 18, 1 << 22));
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(Range.create(kernel.out.length));
    }

    @Override
    void stream() {
        float[] table = kernel.table;
        int[] indices = kernel.indices;
        float[] out = kernel.out;
        IntStream.range(0, out.length).parallel().forEach(i -> out[i] = table[indices[i]]);
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("gather.cl", device.in(kernel.table), device.in(kernel.indices), device.out(kernel.out));
        return () -> device.launch(kernel.out.length, 256);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.table, kernel.indices);
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.out);
    }

    @Override
    void check(Accuracy accuracy) {
        for (int i = 0; i < kernel.out.length; i++) {
            Accuracy.near(kernel.out[i], kernel.table[kernel.indices[i]], 0);
        }
    }
}
