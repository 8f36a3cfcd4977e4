package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.chain.DefaultRoute;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.DeviceScope;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.launch.Counters;
import dev.kernlift.internal.settings.Settings;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Has the JIT compile Kernlift's own way to a GPU while the driver starts. HotSpot interprets a method for its first
 * few hundred calls, and until then a short launch spends more time in Java than on the device. So a daemon thread
 * makes that many calls of each kind, on a dummy device that translates, builds, copies and runs nothing.
 */
final class WarmUp implements Runnable {
    /** HotSpot first compiles a method after 256 calls, or after more while its compiler is busy. */
    private static final int ROUNDS = 500;
    /** A program that has made so many launches is warming that code itself, and this thread would slow it down. */
    private static final int BUSY = 500;
    /** With fewer, the driver's first build would have to share one with this thread or the JIT. */
    private static final int FEWEST_PROCESSORS = 4;
    /** Too many items for one group. No item runs, so the arrays need not be that long. */
    private static final int MANY = 1 << 20;
    private static final int FEW = 1 << 10;
    /** Enough for a batch to reuse its frames and the places of its results. */
    private static final int STEPS = 16;
    private static final AtomicBoolean HAS_STARTED = new AtomicBoolean();

    /** The dummy device is like this one. */
    private final DeviceInfo model;
    private final int[] values = new int[1 << 16];
    private final double[] results = new double[1];

    private WarmUp(DeviceInfo model) {
        this.model = model;
    }

    /** Starts it for the process's first lambda that is bound for a device other than the CPU. */
    static void startIfUseful() {
        if (HAS_STARTED.get() || ThreadPool.isInWorkItem()) {
            return;
        }
        DeviceInfo device = DefaultRoute.get().firstDevice();
        if (device == null || device.type() == DeviceInfo.Type.CPU || HAS_STARTED.getAndSet(true)
                || Runtime.getRuntime().availableProcessors() < FEWEST_PROCESSORS
                || !Settings.get().isEnabled(Settings.Optimisation.WARM_UP)) {
            return;
        }
        try {
            Thread thread = new Thread(null, new WarmUp(device), "kernlift-warm-up", 0, false);
            thread.setDaemon(true);
            thread.start();
        } catch (OutOfMemoryError noThread) {
            // The program's own launches will do the same, later.
        }
    }

    @Override
    public void run() {
        try {
            DeviceScope.swap(new DeviceScope(model));
            // The short calls come first, since they take little time and gain the most.
            for (int round = 0; round < ROUNDS && Counters.launches() < BUSY; round++) {
                callPlainly();
                Parallel.batch(this::queueChain);
            }
            for (int round = 0; round < ROUNDS && Counters.launches() < BUSY; round++) {
                Parallel.batch(this::queueSteps);
            }
        } catch (OutOfMemoryError | NoClassDefFoundError ignored) {
            // The heap is full, or a server has closed Kernlift's class loader. Nothing depends on this thread.
        }
    }

    private void callPlainly() {
        int[] own = values;
        Parallel.forEach(MANY, i -> own[i]++);
        Parallel.sumDouble(MANY, i -> own[i]);
        Parallel.filter(MANY, i -> own[i] > 0, own);
        Parallel.prefixSum(own);
    }

    /** Launches that are the same in every round, and are fused. */
    private void queueChain() {
        int[] own = values;
        Parallel.forEach(MANY, i -> own[i]++);
        Parallel.forEach(MANY, i -> own[i]--);
    }

    /** Launches whose sizes and scalars change, and reductions whose results stay on the device. */
    private void queueSteps() {
        int[] own = values;
        double last = 1;
        for (int step = 1; step <= STEPS; step++) {
            int offset = step;
            Parallel.forEach(step, MANY, (row, column) -> own[column] += offset);
            double total = total(own, step % 2 == 0 ? MANY : FEW);
            double ratio = Math.sqrt(total) / last;
            Parallel.forEach(MANY, i -> own[i] *= (int) ratio);
            last = total;
        }
        results[0] = last;
    }

    private static double total(int[] terms, int size) {
        return Parallel.sumDouble(size, i -> terms[i]);
    }
}
