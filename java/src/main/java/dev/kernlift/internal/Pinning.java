package dev.kernlift.internal;

import dev.kernlift.internal.executor.Daemon;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides whether native code may pin an array for a GPU (native/runtime/pinned_arrays.h), and has pins released.
 *
 * <p>A pin is good while its array's pages stay mapped. Native code sees only whether the array is at the same address,
 * so the collector must never take it away and bring it back. That holds for the {@link Heap}'s large arrays.
 */
final class Pinning implements Runnable {
    /** Set while a copy of Kernlift has pins. Another copy could not know which of them are stale. */
    private static final String CLAIM = "dev.kernlift.hasPinnedArrays";
    private static final long PATIENCE_MILLIS = 10_000;
    private static final long LOOK_MILLIS = 20;

    private static boolean sweeping;
    private static volatile long admissions;

    private Pinning() {
    }

    /** Called from native code, once {@link #unpinUnused} counts the array as pinned. */
    static boolean admit(long bytes) {
        // Other systems limit pinned memory in ways of their own.
        return Settings.get().isEnabled(Settings.Optimisation.PIN) && "Linux".equals(System.getProperty("os.name"))
                && bytes >= Heap.LARGE_BYTES && startSweeping();
    }

    private static synchronized boolean startSweeping() {
        admissions++;
        if (!sweeping && System.getProperties().putIfAbsent(CLAIM, "true") == null) {
            try {
                Daemon.create(new Pinning(), "kernlift-unpinner", 1).start();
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

    private static native boolean unpinUnused(long patienceMillis);
}
