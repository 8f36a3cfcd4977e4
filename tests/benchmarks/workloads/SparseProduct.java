package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.List;
import java.util.stream.IntStream;

/** A matrix in compressed rows times a vector: bounds checks that cannot be proven, inside a hot loop. */
final class SparseProduct extends Job {
    static final class Worker extends Kernel {
        final int[] starts;
        final int[] columns;
        final float[] entries;
        final float[] vector;
        final float[] out;

        Worker(int rows, int width) {
            Dice dice = new Dice(8);
            starts = new int[rows + 1];
            for (int row = 0; row < rows; row++) {
                starts[row + 1] = starts[row] + dice.nextInt(33);
            }
            columns = dice.below(width, starts[rows]);
            entries = Dice.floats(starts[rows], 9);
            vector = Dice.floats(width, 10);
            out = new float[rows];
        }

        float dot(int row) {
            float sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) {
                sum += entries[k] * vector[columns[k]];
            }
            return sum;
        }

        @Override
        public void run() {
            int row = getGlobalId();
            out[row] = dot(row);
        }
    }

    private final Worker kernel;

    SparseProduct(Size size) {
        kernel = new Worker(size.count(1 << 18, 1 << 22), size.unscaled(1 << 18, 1 << 22));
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
        Worker w = kernel;
        IntStream.range(0, w.out.length).parallel().forEach(row -> w.out[row] = w.dot(row));
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("sparse.cl", device.in(kernel.starts), device.in(kernel.columns), device.in(kernel.entries),
                device.in(kernel.vector), device.out(kernel.out));
        return () -> device.launch(kernel.out.length, 256);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.starts, kernel.columns, kernel.entries, kernel.vector);
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.out);
    }

    @Override
    void check(Accuracy accuracy) {
        IntStream.range(0, kernel.out.length).parallel()
                .forEach(row -> accuracy.same(kernel.out[row], kernel.dot(row), 1e-4));
    }
}
