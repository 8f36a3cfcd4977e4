package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Hands out runs of neighbouring items to whichever thread is free, with no regard to groups. The items lie in one
 * block for each thread. A thread starts on the same block in every pass, whose data its caches may still hold, and
 * then goes round the others.
 */
final class FreePass extends Pass {
    /** A run is what is left of a block, divided by this: long at first, and short enough to end together. */
    static final int RUNS_PER_BLOCK = 4;
    /** Claiming a run costs as much as hundreds of cheap items, so runs stop shrinking at this length. */
    private static final int SHORT_RUN = 4096;
    /** Keeps the blocks' counts in different cache lines. */
    private static final int SPACING = 16;

    private final Order order;
    private final Pace pace;
    private final long blockLength;
    /** The items before this one have been run alone. */
    private long start;
    /** How many items of each block have been claimed. */
    private AtomicLongArray claimed;

    FreePass(Grid grid, int number, int threads, Order order, Pace pace) {
        super(grid, number, threads);
        this.order = order;
        this.pace = pace;
        blockLength = (grid.items() + threads - 1) / threads;
    }

    @Override
    boolean startsAlone() {
        return pace.isBrief(grid.items());
    }

    /** Any of the items may be far slower than the last ones, so it looks at the clock after each half block. */
    @Override
    boolean workAlone(Body.Worker worker, WorkItem item) {
        long items = grid.items();
        long began = System.nanoTime();
        long nanos = 0;
        prepare(item);
        while (start < items && nanos < 2 * Pace.BRIEF_NANOS) {
            long count = Math.min(items - start, (blockLength + 1) / 2);
            item.runAll(worker, order, start, start + count);
            start += count;
            nanos = System.nanoTime() - began;
        }
        pace.record(start, nanos);
        return start == items;
    }

    @Override
    void prepareShares() {
        claimed = new AtomicLongArray(threads * SPACING);
    }

    @Override
    void work(int index, Body.Worker worker, WorkItem item) {
        long length = (grid.items() - start + threads - 1) / threads;
        long shortest = Math.min(SHORT_RUN, (length + RUNS_PER_BLOCK - 1) / RUNS_PER_BLOCK);
        int home = index == 0 ? 0 : 1 + Daemon.currentNumber() % (threads - 1);
        long nanos = 0;
        long done = 0;
        prepare(item);
        for (int visit = 0; visit < threads; visit++) {
            int block = (home + visit) % threads;
            long first = start + block * length;
            long size = Math.min(length, grid.items() - first);
            for (long seen = claimed.get(block * SPACING); seen < size && !hasFailed();
                    seen = claimed.get(block * SPACING)) {
                long count = Math.min(size - seen, Math.max(shortest, (size - seen) / RUNS_PER_BLOCK));
                if (claimed.compareAndSet(block * SPACING, seen, seen + count)) {
                    long began = System.nanoTime();
                    item.runAll(worker, order, first + seen, first + seen + count);
                    nanos += System.nanoTime() - began;
                    done += count;
                }
            }
        }
        if (index == 0) {
            pace.record(done, nanos);
        }
    }

    private void prepare(WorkItem item) {
        item.setBarrier(grid.positions() > 1 ? UnforeseenBarrier.INSTANCE : null);
    }
}
