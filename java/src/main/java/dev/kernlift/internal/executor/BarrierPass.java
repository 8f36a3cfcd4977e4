package dev.kernlift.internal.executor;

import java.util.concurrent.Phaser;

/**
 * Gives each position of a group its own thread, and takes them through the groups together, so that one set of local
 * arrays serves all. An item that has ended no longer holds up its group's barriers.
 */
final class BarrierPass extends Pass {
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
        item.setBarrier(new Barrier(worker));
        long groups = grid.groupCount();
        for (long index = 0; index < groups && betweenGroups.arriveAndAwaitAdvance() >= 0; index++) {
            if (item.moveToGroup(index, position)) {
                worker.run(item, 1);
            }
            group.arriveAndDeregister();
        }
    }

    @Override
    void callHelpers() {
        OnDemand.help(this, 1, threads);
    }

    @Override
    void dismissHelpers() {
    }

    @Override
    void abort() {
        betweenGroups.forceTermination();
        group.forceTermination();
    }

    private final class Barrier implements Runnable {
        private final Body.Worker worker;

        Barrier(Body.Worker worker) {
            this.worker = worker;
        }

        @Override
        public void run() {
            worker.pause();
            int phase = group.arriveAndAwaitAdvance();
            worker.resume();
            if (phase < 0) {
                throw new Abandoned();
            }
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
