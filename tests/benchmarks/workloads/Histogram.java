package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Many work items contending for few atomic counters. */
final class Histogram extends Kernel {
    private static final int BINS = 256;

    final float[] values;
    final AtomicInteger[] bins;

    Histogram(float[] values, AtomicInteger[] bins) {
        this.values = values;
        this.bins = bins;
    }

    @Override
    public void run() {
        atomicInc(bins[(int) (values[getGlobalId()] * BINS)]);
    }

    static Workload.Result measure(Workload workload) {
        float[] values = Workload.random(workload.size(1 << 22, 1 << 26), 5);
        AtomicInteger[] bins = new AtomicInteger[BINS];
        Arrays.setAll(bins, i -> new AtomicInteger());
        Histogram kernel = new Histogram(values, bins);
        Runnable reset = () -> Arrays.stream(bins).forEach(bin -> bin.set(0));
        double time = Workload.median(5, reset, () -> kernel.execute(Range.create(values.length)));
        int[] expected = new int[BINS];
        for (float value : values) {
            expected[(int) (value * BINS)]++;
        }
        for (int bin = 0; bin < BINS; bin++) {
            Workload.near(bins[bin].get(), expected[bin], 0);
        }
        return new Workload.Result(kernel, time);
    }
}
