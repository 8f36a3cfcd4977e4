package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One pass on several threads. The launching thread takes part, and then waits only for helpers that have started. */
abstract class Pass {
    /** Stands for the launching thread's number before any other has been called. */
    private static final int ALONE = -1;

    final Grid grid;
    final int threads;
    private final int number;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    /** Null once a thread has found nothing left to do, so that a late helper neither runs nor keeps the kernel. */
    private volatile Body.Worker[] workers;
    private final AtomicInteger joined = new AtomicInteger();
    private final AtomicInteger helping = new AtomicInteger();
    private final Thread launcher = Thread.currentThread();
    private volatile boolean parked;
    private volatile Fault fault;

    Pass(Grid grid, int number, int threads) {
        this.grid = grid;
        this.number = number;
        this.threads = threads;
    }

    /**
     * Runs items until every item has a thread, or until {@link #hasFailed}.
     *
     * @param thread the number that the helper gave, or 0 for the launching thread
     */
    abstract void work(int thread, Body.Worker worker, WorkItem item);

    /** Whether the launching thread should {@link #workAlone} first. */
    boolean startsAlone() {
        return false;
    }

    /** Runs items for a moment, and says whether that was all of them. */
    boolean workAlone(Body.Worker worker, WorkItem item) {
        return false;
    }

    /** Called once, before any thread is to {@link #work}. */
    void prepareShares() {
    }

    /** Has other threads {@link #help}. */
    void callHelpers() {
        ThreadPool.HELPERS.open(this);
    }

    /** Undoes {@link #callHelpers}. */
    void dismissHelpers() {
        ThreadPool.HELPERS.close(this);
    }

    /** Wakes any thread that waits for another. */
    void abort() {
    }

    final boolean hasFailed() {
        return fault != null;
    }

    final boolean isOpen() {
        return workers != null;
    }

    final Fault run(Body body) {
        Body.Worker own = body.newWorker();
        if (startsAlone() && takePart(ALONE, own)) {
            return fault;
        }
        prepareShares();
        if (threads == 1 || !body.admitsHelpers()) {
            takePart(0, own);
            return fault;
        }
        Body.Worker[] made = new Body.Worker[threads - 1];
        for (int index = 0; index < made.length; index++) {
            made[index] = body.newWorker();
        }
        workers = made;
        try {
            callHelpers();
            takePart(0, own);
        } catch (OutOfMemoryError noThread) {
            abort();
            throw noThread;
        } finally {
            awaitHelpers();
            dismissHelpers();
        }
        return fault;
    }

    /** A helper counts itself in before it looks for a worker, so the launcher waits for any that finds one. */
    final void help(int thread) {
        helping.incrementAndGet();
        try {
            Body.Worker[] current = workers;
            int index = joined.getAndIncrement();
            if (current != null && index < current.length) {
                Thread.currentThread().setContextClassLoader(loader);
                takePart(thread, current[index]);
                workers = null;
            }
        } finally {
            Thread.currentThread().setContextClassLoader(null);
            if (helping.decrementAndGet() == 0 && parked) {
                LockSupport.unpark(launcher);
            }
        }
    }

    /** Says whether the pass is known to be over. */
    private boolean takePart(int thread, Body.Worker worker) {
        // Made here, the items of different threads lie in different cache lines.
        WorkItem item = new WorkItem(grid, number);
        try {
            if (thread == ALONE) {
                return workAlone(worker, item);
            }
            work(thread, worker, item);
            return false;
        } catch (Throwable thrown) {
            fail(Fault.of(thrown, item));
            abort();
            return true;
        }
    }

    private synchronized void fail(Fault first) {
        if (fault == null) {
            fault = first;
        }
    }

    /** An interrupt is kept for the caller: returning early would leave items writing to its arrays. */
    private void awaitHelpers() {
        workers = null;
        for (long start = System.nanoTime(); helping.get() > 0 && System.nanoTime() - start < Helpers.SPIN_NANOS;) {
            Thread.onSpinWait();
        }
        parked = helping.get() > 0;
        boolean interrupted = false;
        while (parked && helping.get() > 0) {
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
        }
        parked = false;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
