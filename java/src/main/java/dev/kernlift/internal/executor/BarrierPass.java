package dev.kernlift.internal.executor;

import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Gives each position of a group its own thread, and takes them through the groups together, so that one set of local
 * arrays serves all. An item that has ended no longer holds up its group's barriers.
 */
final class BarrierPass extends Pass implements Runnable {
    /** Wakes or starts a thread for each task at once. A queue would wake its threads one after another. */
    private static final Executor ON_DEMAND = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, Helpers.IDLE_NANOS, TimeUnit.NANOSECONDS, new SynchronousQueue<>(), new Daemons());

    /** The barrier of the running group. */
    private volatile Phaser group;
    private final Phaser betweenGroups;

    BarrierPass(Grid grid, int number) {
        super(grid, number, (int) grid.positions());
        group = new Phaser(threads);
        betweenGroups = new Phaser(threads) {
            @Override
            protected boolean onAdvance(int phase, int parties) {
                group = new Phaser(threads);
                return false;
            }
        };
    }

    @Override
    void work(int position, Body.Worker worker, WorkItem item) {
        item.setBarrier(this);
        long groups = grid.groupCount();
        for (long index = 0; index < groups && betweenGroups.arriveAndAwaitAdvance() >= 0; index++) {
            if (item.moveToGroup(index, position)) {
                worker.run(item, 1);
            }
            group.arriveAndDeregister();
        }
    }

    /** The barrier itself. */
    @Override
    public void run() {
        if (group.arriveAndAwaitAdvance() < 0) {
            throw new Abandoned();
        }
    }

    @Override
    void callHelpers() {
        for (int number = 1; number < threads; number++) {
            int position = number;
            ON_DEMAND.execute(new Runnable() {
                @Override
                public void run() {
                    help(position);
                }
            });
        }
    }

    @Override
    void dismissHelpers() {
    }

    @Override
    void abort() {
        betweenGroups.forceTermination();
        group.forceTermination();
    }

    private static final class Daemons implements ThreadFactory {
        private final AtomicInteger count = new AtomicInteger();

        @Override
        public Thread newThread(Runnable task) {
            return Daemon.create(task, "kernlift-worker-in-group", count.incrementAndGet() & Integer.MAX_VALUE);
        }
    }

    /** Unwinds the items that wait for one that has thrown. As an error, it passes a kernel's own handlers. */
    private static final class Abandoned extends Error {
        private static final long serialVersionUID = 1L;

        Abandoned() {
            super("another work item of the group has thrown", null, false, false);
        }
    }
}
