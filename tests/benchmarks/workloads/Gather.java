package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Random;

/** Reads through an array of indices, so that its bounds check cannot be proven away. */
final class Gather extends Kernel {
    final float[] table;
    final int[] indices;
    final float[] out;

    Gather(int length) {
        table = Workload.random(length / 16, 6);
        indices = new Random(7).ints(length, 0, table.length).toArray();
        out = new float[length];
    }

    @Override
    public void run() {
        int i = getGlobalId();
        out[i] = table[indices[i]];
    }

    static Workload.Result measure(Workload workload) {
        Gather kernel = new Gather(workload.size(1 << 22, 1 << 26));
        kernel.setExplicit(true);
        kernel.put(kernel.table).put(kernel.indices);
        double time = Workload.median(21, () -> kernel.execute(Range.create(kernel.out.length)));
        kernel.get(kernel.out);
        for (int i = 0; i < kernel.out.length; i++) {
            Workload.near(kernel.out[i], kernel.table[kernel.indices[i]], 0);
        }
        return new Workload.Result(kernel, time);
    }
}
