package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Hands out runs of neighbouring items to whichever thread is free, with no regard to groups. The items lie in one
 * block for each thread. A thread starts on the same block in every pass, whose data its caches may still hold, and
 * then goes round the others.
 */
final class FreePass extends Pass {
    /** No run is more than a block divided by this. */
    static final int RUNS_PER_BLOCK = 4;
    /** Where a block's runs begin and end, in sixteenths: long at first, and short enough to end together. */
    private static final int[] CUTS = {0, 4, 8, 11, 13, 15, 16};
    private static final int RUNS = CUTS.length - 1;
    /** The JIT must see a loop end before it compiles it, or it has to start again. So the first pass ends it often. */
    private static final int FIRST_LOOP = 2048;

    private final Walk walk;
    private final Pace pace;
    private final long items;
    private final Runnable barrier;
    /** The items before this one have been run alone. */
    private long start;
    /** How many runs of each block have been claimed. */
    private AtomicInteger[] claimed;

    FreePass(Grid grid, int number, int threads, Order order, Pace pace) {
        super(grid, number, threads);
        this.pace = pace;
        items = grid.items();
        walk = new Walk(grid, order, pace.isKnown() ? Integer.MAX_VALUE : FIRST_LOOP);
        barrier = grid.positions() > 1 ? UnforeseenBarrier.INSTANCE : null;
    }

    @Override
    boolean startsAlone() {
        return pace.isBrief(items);
    }

    /** Any of the items may be far slower than the last ones, so it looks at the clock after each half block. */
    @Override
    boolean workAlone(Body.Worker worker, WorkItem item) {
        long halfBlock = (items - 1) / (2L * threads) + 1;
        long began = System.nanoTime();
        long nanos = 0;
        item.setBarrier(barrier);
        while (start < items && nanos < 2 * Pace.BRIEF_NANOS) {
            long end = Math.min(items, start + halfBlock);
            walk.run(worker, item, start, end);
            start = end;
            nanos = System.nanoTime() - began;
        }
        pace.record(start, nanos);
        return start == items;
    }

    @Override
    void prepareShares() {
        claimed = new AtomicInteger[threads];
        for (int block = 0; block < threads; block++) {
            claimed[block] = new Count();
        }
    }

    @Override
    void work(int thread, Body.Worker worker, WorkItem item) {
        long nanos = 0;
        long done = 0;
        item.setBarrier(barrier);
        for (int visit = 0; visit < threads; visit++) {
            int block = (thread + visit) % threads;
            while (claimed[block].get() < RUNS) {
                int run = claimed[block].getAndIncrement();
                if (run >= RUNS || hasFailed()) {
                    break;
                }
                long begin = itemAt(16L * block + CUTS[run]);
                long end = itemAt(16L * block + CUTS[run + 1]);
                long began = System.nanoTime();
                walk.run(worker, item, begin, end);
                nanos += System.nanoTime() - began;
                done += end - begin;
            }
        }
        if (thread == 0) {
            pace.record(done, nanos);
        }
    }

    /** The first item of a sixteenth of a block, counted over all blocks. */
    private long itemAt(long sixteenth) {
        long all = 16L * threads;
        return start + (items - start) / all * sixteenth + (items - start) % all * sixteenth / all;
    }

    /** Fills a cache line. */
    private static final class Count extends AtomicInteger {
        private static final long serialVersionUID = 1L;

        long pad1, pad2, pad3, pad4, pad5, pad6;
    }
}
