package dev.kernlift.internal.executor;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One pass on several threads. The launching thread takes part, and then waits only for helpers that have started. */
abstract class Pass {
    /** Stands for the launching thread's index before any other has been called. */
    private static final int ALONE = -1;
    /** A pass that is over sooner is not worth the traffic between processors. */
    private static final long ALONE_NANOS = 5_000;
    private static final int CALLS = 4;

    final Grid grid;
    final int threads;
    private final int number;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    /** Null once the pass is over, so that a helper that is still queued neither runs nor keeps the kernel alive. */
    private volatile Body.Worker[] workers;
    private final AtomicInteger helping = new AtomicInteger();
    private final Thread launcher = Thread.currentThread();
    private long startNanos;
    private volatile boolean parked;
    private volatile Fault fault;

    Pass(Grid grid, int number, int threads) {
        this.grid = grid;
        this.number = number;
        this.threads = threads;
    }

    /** Runs the share of thread {@code index}, or as much as it gets to before {@link #hasFailed}. */
    abstract void work(int index, Body.Worker worker, WorkItem item);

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

    /** Whether every share needs its own thread. Otherwise a thread goes on to the shares that nobody has begun. */
    boolean needsAllThreads() {
        return false;
    }

    /** Wakes any thread that waits for another. */
    void abort() {
    }

    final boolean hasFailed() {
        return fault != null;
    }

    final Fault run(Body body, Executor executor) {
        Body.Worker own = body.newWorker();
        if (startsAlone() && takePart(ALONE, own)) {
            return fault;
        }
        prepareShares();
        if (threads > 1 && !needsAllThreads() && !body.admitsHelpers()) {
            takePart(0, own);
            return fault;
        }
        Body.Worker[] made = new Body.Worker[threads];
        made[0] = own;
        for (int index = 1; index < threads; index++) {
            made[index] = body.newWorker();
        }
        startNanos = System.nanoTime();
        workers = made;
        try {
            call(executor, 1, needsAllThreads() ? threads : 2);
            takePart(0, own);
        } catch (OutOfMemoryError noThread) {
            abort();
            throw noThread;
        } finally {
            awaitHelpers();
        }
        return fault;
    }

    private void call(Executor executor, int begin, int end) {
        for (int index = begin; index < Math.min(end, threads); index++) {
            executor.execute(new Helper(executor, index));
        }
    }

    /** Each helper calls a few more, since waking them all would keep one thread from its work for long. */
    private void callMore(Executor executor, int index) {
        while (workers != null && System.nanoTime() - startNanos < ALONE_NANOS) {
            Thread.onSpinWait();
        }
        if (workers != null) {
            call(executor, CALLS * (index - 1) + 2, CALLS * index + 2);
        }
    }

    /** Says whether the pass is known to be over. */
    private boolean takePart(int index, Body.Worker worker) {
        // Made here, the items of different threads lie in different cache lines.
        WorkItem item = new WorkItem(grid, number);
        try {
            if (index == ALONE) {
                return workAlone(worker, item);
            }
            work(index, worker, item);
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

    /** A helper counts itself in before it looks for its worker, so the launcher waits for any that finds one. */
    private void help(int index) {
        helping.incrementAndGet();
        try {
            Body.Worker[] current = workers;
            if (current != null) {
                Thread.currentThread().setContextClassLoader(loader);
                takePart(index, current[index]);
            }
        } finally {
            Thread.currentThread().setContextClassLoader(null);
            if (helping.decrementAndGet() == 0 && parked) {
                LockSupport.unpark(launcher);
            }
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

    private final class Helper implements Runnable {
        private final Executor executor;
        private final int index;

        Helper(Executor executor, int index) {
            this.executor = executor;
            this.index = index;
        }

        @Override
        public void run() {
            if (!needsAllThreads()) {
                callMore(executor, index);
            }
            help(index);
        }
    }
}
