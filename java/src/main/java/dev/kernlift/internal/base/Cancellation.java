package dev.kernlift.internal.base;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets another thread stop the launches of one thread, which then throw {@link CancellationException}. */
public final class Cancellation {
    private static final ThreadLocal<Cancellation> OF_THREAD = new ThreadLocal<>();
    /** While it is 0, a launch is spared the look-up. */
    private static final AtomicInteger ATTACHED = new AtomicInteger();

    private volatile boolean isCancelled;
    private Thread thread;
    /** What native code looks at, or 0. */
    private long flag;
    /** How many things the thread has begun that may yet store to the program's arrays. */
    private int working;

    /** That of the calling thread, or null. */
    public static Cancellation current() {
        return ATTACHED.get() == 0 ? null : OF_THREAD.get();
    }

    /** Makes this the calling thread's, which must be a platform thread, until {@link #detach}. */
    public void attach() {
        long own = NativeLibrary.isLoaded() ? attachFlag() : 0;
        ATTACHED.incrementAndGet();
        OF_THREAD.set(this);
        synchronized (this) {
            thread = Thread.currentThread();
            flag = own;
        }
    }

    public synchronized void detach() {
        if (flag != 0) {
            detachFlag();
        }
        flag = 0;
        thread = null;
        OF_THREAD.remove();
        ATTACHED.decrementAndGet();
    }

    /** Returns once no launch will store anything more. An interrupt of the caller is kept for later. */
    public synchronized void cancel(boolean interrupts) {
        isCancelled = true;
        if (flag != 0) {
            raiseFlag(flag);
        }
        if (interrupts && thread != null) {
            thread.interrupt();
        }
        boolean wasInterrupted = false;
        while (working > 0 && thread != Thread.currentThread()) {
            try {
                wait();
            } catch (InterruptedException e) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public boolean isCancelled() {
        return isCancelled;
    }

    /** Throws if it has been cancelled. */
    public void check() {
        if (isCancelled) {
            throw new CancellationException("the batch was cancelled");
        }
    }

    /** Begins something that {@link #cancel} waits for, until {@link #end}. Throws if that has been called. */
    public synchronized void begin() {
        check();
        working++;
    }

    public synchronized void end() {
        working--;
        notifyAll();
    }

    private static native long attachFlag();

    private static native void raiseFlag(long flag);

    private static native void detachFlag();
}
