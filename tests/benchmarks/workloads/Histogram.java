package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Many work items contending for few atomic counters. */
final class Histogram extends Job {
    static final class Worker extends Kernel {
        private static final int BINS = 256;

        final float[] values;
        final AtomicInteger[] bins;

        Worker(float[] values, AtomicInteger[] bins) {
            this.values = values;
            this.bins = bins;
        }

        @Override
        public void run() {
            atomicInc(bins[(int) (values[getGlobalId()] * BINS)]);
        }
    }

    private final Worker kernel;
    private final int[] countsByHand = new int[Worker.BINS];

    Histogram(Size size) {
        AtomicInteger[] bins = new AtomicInteger[Worker.BINS];
        Arrays.setAll(bins, i -> new AtomicInteger());
        kernel = new Worker(Dice.floats(size.count(1 << 22, 1 << 26), 5), bins);
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(Range.create(kernel.values.length));
    }

    @Override
    void stream() {
        float[] values = kernel.values;
        AtomicInteger[] bins = kernel.bins;
        IntStream.range(0, values.length).parallel()
                .forEach(i -> bins[(int) (values[i] * Worker.BINS)].getAndIncrement());
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("histogram.cl", device.in(kernel.values), device.inOut(countsByHand), kernel.values.length);
        return () -> device.launch(device.isCpu() ? 64 : 1 << 18, device.isCpu() ? 1 : Worker.BINS);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.values);
    }

    @Override
    List<Object> outputs() {
        return List.of();
    }

    @Override
    void reset() {
        Arrays.stream(kernel.bins).forEach(bin -> bin.set(0));
    }

    @Override
    void adoptFromHand() {
        for (int bin = 0; bin < Worker.BINS; bin++) {
            kernel.bins[bin].set(countsByHand[bin]);
        }
    }

    @Override
    void check(Accuracy accuracy) {
        int[] expected = new int[Worker.BINS];
        for (float value : kernel.values) {
            expected[(int) (value * Worker.BINS)]++;
        }
        for (int bin = 0; bin < Worker.BINS; bin++) {
            Accuracy.near(kernel.bins[bin].get(), expected[bin], 0);
        }
    }
}
