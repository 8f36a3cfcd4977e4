package dev.kernlift.internal;

import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * The native records of arrays that explicit kernels keep on devices. A kernel that is dropped undisposed is small on
 * the Java heap however much device memory it holds, so the collector is asked to run when that memory piles up.
 */
final class Residencies {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final long SLACK_BYTES = 128L << 20;
    /** A JVM may ignore requests to collect. */
    private static final long PATIENCE_MILLIS = 500;

    /** What was held after the last collection, or less if less has been held since. */
    private static long floorBytes;

    private Residencies() {
    }

    /** Makes an empty record, for {@link #freeAfter} to free. */
    static long create() {
        if (hasPiledUp()) {
            collect();
        }
        return allocate();
    }

    /** Frees the record once its owner is unreachable, or when the result is cleaned. */
    static Cleaner.Cleanable freeAfter(Object owner, long residency) {
        return CLEANER.register(owner, new Release(residency));
    }

    /** Frees what unreachable kernels hold, and says whether there was any. */
    static boolean collect() {
        long before = heldBytes();
        if (before == 0) {
            return false;
        }
        // The cleaner takes one collection's objects in no order, so reaching the first marker does not mean that it is
        // through with them. A second round gives it the time.
        if (collectAndAwaitMarker()) {
            collectAndAwaitMarker();
        }
        long held = heldBytes();
        setFloor(held);
        return held < before;
    }

    private static boolean collectAndAwaitMarker() {
        CountDownLatch reached = new CountDownLatch(1);
        CLEANER.register(new Object(), reached::countDown);
        System.gc();
        try {
            return reached.await(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static synchronized boolean hasPiledUp() {
        long held = heldBytes();
        floorBytes = Math.min(floorBytes, held);
        return held > 2 * floorBytes + SLACK_BYTES;
    }

    private static synchronized void setFloor(long bytes) {
        floorBytes = bytes;
    }

    /** The device memory that all records hold together. */
    static native long heldBytes();

    static native void put(long residency, Object array);

    static native void get(long residency, Object array, Outcome outcome);

    static native void bringHome(long residency, Outcome outcome);

    private static native long allocate();

    private static native void free(long residency);

    private static final class Release implements Runnable {
        private final long residency;

        Release(long residency) {
            this.residency = residency;
        }

        @Override
        public void run() {
            free(residency);
        }
    }
}
