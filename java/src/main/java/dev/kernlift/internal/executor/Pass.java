package dev.kernlift.internal.executor;

import java.util.concurrent.Executor;

/** One pass on several threads. The launching thread takes part, and then waits only for helpers that have started. */
abstract class Pass {
    final Grid grid;
    final int threads;
    private final int number;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    /** Null once the pass is over, so that a helper that is still queued neither runs nor keeps the kernel alive. */
    private Body.Worker[] workers;
    private int helping;
    private volatile Fault fault;

    Pass(Grid grid, int number, int threads) {
        this.grid = grid;
        this.number = number;
        this.threads = threads;
    }

    /** Runs the share of thread {@code index}, or as much as it gets to before {@link #hasFailed}. */
    abstract void work(int index, Body.Worker worker, WorkItem item);

    /** Wakes any thread that waits for another. */
    void abort() {
    }

    final boolean hasFailed() {
        return fault != null;
    }

    final Fault run(Body body, Executor executor) {
        Body.Worker[] made = new Body.Worker[threads];
        for (int index = 0; index < threads; index++) {
            made[index] = body.newWorker();
        }
        workers = made;
        try {
            for (int index = 1; index < threads; index++) {
                executor.execute(new Helper(index));
            }
            takePart(0, made[0]);
        } catch (OutOfMemoryError noThread) {
            abort();
            throw noThread;
        } finally {
            awaitHelpers();
        }
        return fault;
    }

    private void takePart(int index, Body.Worker worker) {
        // Made here, the items of different threads lie in different cache lines.
        WorkItem item = new WorkItem(grid, number);
        try {
            worker.attach(item);
            work(index, worker, item);
        } catch (Throwable thrown) {
            fail(Fault.of(thrown, item));
            abort();
        }
    }

    private synchronized void fail(Fault first) {
        if (fault == null) {
            fault = first;
        }
    }

    private synchronized Body.Worker join(int index) {
        if (workers == null) {
            return null;
        }
        helping++;
        return workers[index];
    }

    private synchronized void leave() {
        if (--helping == 0) {
            notifyAll();
        }
    }

    /** An interrupt is kept for the caller: returning early would leave items writing to its arrays. */
    private synchronized void awaitHelpers() {
        workers = null;
        boolean interrupted = false;
        while (helping > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Helper implements Runnable {
        private final int index;

        Helper(int index) {
            this.index = index;
        }

        @Override
        public void run() {
            Body.Worker worker = join(index);
            if (worker == null) {
                return;
            }
            try {
                Thread.currentThread().setContextClassLoader(loader);
                takePart(index, worker);
            } finally {
                Thread.currentThread().setContextClassLoader(null);
                leave();
            }
        }
    }
}
