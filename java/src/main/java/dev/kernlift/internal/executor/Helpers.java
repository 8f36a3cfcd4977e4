package dev.kernlift.internal.executor;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs tasks on a bounded number of threads, each of which stays awake for a moment after its last. Waking a thread
 * takes longer than a small pass, and the next pass is usually about to start.
 */
final class Helpers implements Executor {
    /** About twice what it costs to put a thread to sleep and wake it. */
    static final long SPIN_NANOS = 50_000;

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger awake = new AtomicInteger();
    private final Executor threads;
    private final int limit;

    Helpers(Executor threads, int limit) {
        this.threads = threads;
        this.limit = limit;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (takePlace()) {
            boolean started = false;
            try {
                threads.execute(new Shift());
                started = true;
            } finally {
                if (!started) {
                    awake.decrementAndGet();
                }
            }
        }
    }

    private boolean takePlace() {
        for (int count = awake.get(); count < limit; count = awake.get()) {
            if (awake.compareAndSet(count, count + 1)) {
                return true;
            }
        }
        return false;
    }

    /** One thread's time awake. */
    private final class Shift implements Runnable {
        @Override
        public void run() {
            // A task that came while all places were taken has woken nobody.
            do {
                try {
                    serve();
                } finally {
                    awake.decrementAndGet();
                }
            } while (!tasks.isEmpty() && takePlace());
        }

        private void serve() {
            long idleSince = System.nanoTime();
            while (System.nanoTime() - idleSince < SPIN_NANOS) {
                Runnable task = tasks.poll();
                if (task == null) {
                    Thread.onSpinWait();
                } else {
                    task.run();
                    // An item's interrupt is not for the next kernel.
                    Thread.interrupted();
                    idleSince = System.nanoTime();
                }
            }
        }
    }
}
