package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicLong;

/** Hands out runs of neighbouring items to whichever thread is free, with no regard to groups. */
final class FreePass extends Pass {
    /** A run is what is left, divided by this and the threads: long at first, and short enough to end together. */
    private static final int RUNS_PER_THREAD = 4;
    /** Claiming a run costs as much as hundreds of cheap items, so runs stop shrinking at this length. */
    private static final int SHORT_RUN = 4096;
    private static final int GROWTH = 3;

    private final AtomicLong next = new AtomicLong();
    private final int along;
    private final Pace pace;

    /** Neighbours lie along dimension 0 or 1. */
    FreePass(Grid grid, int number, int threads, int along, Pace pace) {
        super(grid, number, threads);
        this.along = along;
        this.pace = pace;
    }

    @Override
    boolean startsAlone() {
        return pace.isBrief(grid.items());
    }

    /** The items may be far slower than the last ones, so the runs start short, and grow while there is time. */
    @Override
    boolean workAlone(Body.Worker worker, WorkItem item) {
        long items = grid.items();
        long start = System.nanoTime();
        long nanos = 0;
        long done = 0;
        prepare(item);
        for (long length = 1 + items / runs(); done < items && nanos < 2 * Pace.BRIEF_NANOS; length *= GROWTH) {
            length = Math.min(length, items - done);
            runItems(worker, item, done, length);
            done += length;
            nanos = System.nanoTime() - start;
        }
        pace.record(done, nanos);
        next.set(done);
        return done == items;
    }

    @Override
    void work(int index, Body.Worker worker, WorkItem item) {
        long items = grid.items();
        long shortest = Math.min(SHORT_RUN, (items + runs() - 1) / runs());
        long nanos = 0;
        long done = 0;
        prepare(item);
        for (long seen = next.get(); seen < items && !hasFailed(); seen = next.get()) {
            long length = Math.max(shortest, (items - seen) / runs());
            long begin = next.getAndAdd(length);
            long count = Math.max(0, Math.min(items - begin, length));
            long start = System.nanoTime();
            runItems(worker, item, begin, count);
            nanos += System.nanoTime() - start;
            done += count;
        }
        if (index == 0) {
            pace.record(done, nanos);
        }
    }

    private long runs() {
        return (long) threads * RUNS_PER_THREAD;
    }

    private void prepare(WorkItem item) {
        item.setBarrier(grid.positions() > 1 ? UnforeseenBarrier.INSTANCE : null);
    }

    private void runItems(Body.Worker worker, WorkItem item, long begin, long count) {
        int lineLength = grid.globalSize(along);
        int lines = grid.globalSize(1 - along);
        int first = (int) (begin % lineLength);
        int line = (int) (begin / lineLength % lines);
        item.z = (int) (begin / lineLength / lines);
        for (long left = count; left > 0; left -= lineLength - first, first = 0) {
            int end = (int) Math.min(lineLength, first + left);
            if (along == 0) {
                item.y = line;
                worker.run(first, end);
            } else {
                item.x = line;
                worker.runColumn(first, end);
            }
            if (++line == lines) {
                line = 0;
                item.z++;
            }
        }
    }
}
