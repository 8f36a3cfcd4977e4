package dev.kernlift.internal.executor;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads for tasks that must all run at once, however many they are and whatever else is running. */
public final class OnDemand {
    /** Wakes or starts a thread for each task at once. A queue would wake its threads one after another. */
    private static final Executor THREADS = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, Helpers.IDLE_NANOS, TimeUnit.NANOSECONDS, new SynchronousQueue<>(), new Daemons());

    private OnDemand() {
    }

    public static void start(Runnable task) {
        THREADS.execute(task);
    }

    /** Has the threads from one number up to another help a pass. */
    static void help(Pass pass, int first, int end) {
        for (int number = first; number < end; number++) {
            int thread = number;
            start(new Runnable() {
                @Override
                public void run() {
                    pass.help(thread);
                }
            });
        }
    }

    private static final class Daemons implements ThreadFactory {
        private final AtomicInteger count = new AtomicInteger();

        @Override
        public Thread newThread(Runnable task) {
            return Daemon.create(task, "kernlift-worker-in-group", count.incrementAndGet() & Integer.MAX_VALUE);
        }
    }
}
