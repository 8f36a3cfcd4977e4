package dev.kernlift.internal.launch;

import dev.kernlift.internal.base.Garbage;
import java.lang.ref.Cleaner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The native records of arrays that explicit kernels keep on devices. A kernel that is dropped undisposed is small on
 * the Java heap however much device memory it holds, so the collector has no reason of its own to look for it.
 */
final class Residencies {
    private static final long LEAST_SLACK_BYTES = 128L << 20;
    /** How long the cleaner's thread may take to free the next record. */
    private static final long CLEANING_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** What was held after the last collection, or less if less has been held since. */
    private static long floorBytes;

    private Residencies() {
    }

    /** Makes an empty record, for {@link #freeAfter} to free. */
    static long create() {
        if (hasPiledUp()) {
            collect(Garbage::collectYoung);
            // Arrays that are alive fit the heap, so this much is held for the dead, or many times over.
            if (heldBytes() / 2 > Runtime.getRuntime().maxMemory()) {
                collect(Garbage::collectAll);
            }
        }
        return allocate();
    }

    /** Frees the record once its owner is unreachable, or when the result is cleaned. */
    static Cleaner.Cleanable freeAfter(Object owner, long residency) {
        return Garbage.afterDrop(owner, new Release(residency));
    }

    /** For a device that is full: frees what unreachable kernels hold, and says whether there was any. */
    static boolean makeRoom() {
        return heldBytes() > 0 && (collect(Garbage::collectYoung) || collect(Garbage::collectAll));
    }

    private static boolean collect(Runnable collection) {
        long before = heldBytes();
        collection.run();
        long held = heldBytes();
        for (long earlier = Long.MAX_VALUE; held < earlier; held = heldBytes()) {
            earlier = held;
            LockSupport.parkNanos(CLEANING_NANOS);
        }
        setFloor(held);
        return held < before;
    }

    /** The slack grows with the heap, so that bringing a collection forward costs less than the uploads did. */
    private static synchronized boolean hasPiledUp() {
        long held = heldBytes();
        floorBytes = Math.min(floorBytes, held);
        return held > 2 * floorBytes + Math.max(LEAST_SLACK_BYTES, Runtime.getRuntime().totalMemory() / 2);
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
