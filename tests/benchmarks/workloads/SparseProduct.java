package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Random;

/** A matrix in compressed rows times a vector: bounds checks that cannot be proven, inside a hot loop. */
final class SparseProduct extends Kernel {
    final int[] starts;
    final int[] columns;
    final float[] entries;
    final float[] vector;
    final float[] out;

    SparseProduct(int rows) {
        Random random = new Random(8);
        starts = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            starts[row + 1] = starts[row] + random.nextInt(33);
        }
        columns = random.ints(starts[rows], 0, rows).toArray();
        entries = Workload.random(starts[rows], 9);
        vector = Workload.random(rows, 10);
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

    static Workload.Result measure(Workload workload) {
        SparseProduct kernel = new SparseProduct(workload.size(1 << 18, 1 << 22));
        kernel.setExplicit(true);
        kernel.put(kernel.starts).put(kernel.columns).put(kernel.entries).put(kernel.vector);
        double time = Workload.median(21, () -> kernel.execute(Range.create(kernel.out.length)));
        kernel.get(kernel.out);
        for (int row = 0; row < kernel.out.length; row++) {
            workload.same(kernel.out[row], kernel.dot(row), 1e-4);
        }
        return new Workload.Result(kernel, time);
    }
}
