package dev.kernlift.internal;

import dev.kernlift.internal.executor.Daemon;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides whether native code may pin an array for a GPU (native/runtime/pinned_arrays.h), and has pins released.
 *
 * <p>A pin is good while its array's pages stay mapped. Native code sees only whether the array is at the same address,
 * so the collector must never take it away and bring it back. G1 promises that for an array of over half a region:
 * it has regions of its own, and moves only as a last resort, and then always down.
 */
final class Pinning implements Runnable {
    /** Set while a copy of Kernlift has pins. Another copy could not know which of them are stale. */
    private static final String CLAIM = "dev.kernlift.hasPinnedArrays";
    /** Half of the largest region that G1 chooses, and of the largest that it can be told to use. */
    private static final long HALF_USUAL_REGION = 16L << 20;
    private static final long HALF_LARGEST_REGION = 256L << 20;
    private static final long FEWEST_BYTES = fewestBytes();
    private static final long PATIENCE_MILLIS = 10_000;
    private static final long LOOK_MILLIS = 20;

    private static boolean sweeping;
    private static volatile long admissions;

    private Pinning() {
    }

    /** Called from native code, once {@link #unpinUnused} counts the array as pinned. */
    static synchronized boolean admit(long bytes) {
        if (bytes < FEWEST_BYTES || !Settings.get().isEnabled(Settings.Optimisation.PIN)) {
            return false;
        }
        admissions++;
        if (!sweeping && System.getProperties().putIfAbsent(CLAIM, "true") == null) {
            try {
                Daemon.create(new Pinning(), "kernlift-unpinner").start();
                sweeping = true;
            } finally {
                releaseClaimIfIdle();
            }
        }
        return sweeping;
    }

    @Override
    public void run() {
        long seen;
        do {
            Thread.interrupted();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS));
            seen = admissions;
        } while (unpinUnused(PATIENCE_MILLIS) || !stopIfStill(seen));
    }

    private static synchronized boolean stopIfStill(long seen) {
        sweeping = admissions != seen;
        releaseClaimIfIdle();
        return !sweeping;
    }

    private static void releaseClaimIfIdle() {
        if (!sweeping) {
            System.clearProperty(CLAIM);
        }
    }

    /** Other systems limit pinned memory in ways of their own. */
    private static long fewestBytes() {
        Optional<Module> management = ModuleLayer.boot().findModule("java.management");
        if (management.isEmpty() || !Pinning.class.getModule().canRead(management.get())
                || !"Linux".equals(System.getProperty("os.name")) || !Collector.isG1()) {
            return Long.MAX_VALUE;
        }
        return Collector.hasChosenRegions() ? HALF_LARGEST_REGION : HALF_USUAL_REGION;
    }

    private static native boolean unpinUnused(long patienceMillis);

    /** Loaded only where its module is there. */
    private static final class Collector {
        static boolean isG1() {
            for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
                if ("G1 Old Generation".equals(collector.getName())) {
                    return true;
                }
            }
            return false;
        }

        static boolean hasChosenRegions() {
            return ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("G1HeapRegionSize");
        }
    }
}
