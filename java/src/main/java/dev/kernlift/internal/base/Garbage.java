package dev.kernlift.internal.base;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;

/** Frees what dropped objects hold outside the heap, and can bring forward the collection that finds them. */
public final class Garbage {
    private static final Cleaner CLEANER = Cleaner.create();
    /** Small enough to be allocated among young objects by every collector. */
    private static final int BALLAST_BYTES = 32 << 10;
    private static final long FULL_COLLECTION_GAP_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static long lastFullCollection = System.nanoTime() - FULL_COLLECTION_GAP_NANOS;
    /** Keeps the JIT from leaving the ballast out. */
    private static volatile Object ballast;

    private Garbage() {
    }

    /** Runs the action once the owner is unreachable, or when the result is cleaned, whichever comes first. */
    public static Cleaner.Cleanable afterDrop(Object owner, Runnable action) {
        return CLEANER.register(owner, action);
    }

    /**
     * Allocates until the collector makes its next ordinary collection, which finds the objects that died young and
     * does not stop the application for long.
     */
    public static void collectYoung() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        long most = Runtime.getRuntime().totalMemory();
        for (long bytes = 0; bytes < most && canary.get() != null; bytes += BALLAST_BYTES) {
            ballast = new byte[BALLAST_BYTES];
        }
        ballast = null;
    }

    /**
     * Asks for a full collection, which stops the whole application, but not within a minute of the last.
     *
     * @return whether it has asked
     */
    public static boolean collectAll() {
        boolean due = claimFullCollection();
        if (due) {
            System.gc();
        }
        return due;
    }

    private static synchronized boolean claimFullCollection() {
        long now = System.nanoTime();
        boolean due = now - lastFullCollection >= FULL_COLLECTION_GAP_NANOS;
        lastFullCollection = due ? now : lastFullCollection;
        return due;
    }
}
