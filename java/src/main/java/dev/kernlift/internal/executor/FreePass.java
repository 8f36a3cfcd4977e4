package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicLong;

/** Hands out runs of neighbouring items to whichever thread is free, with no regard to groups. */
final class FreePass extends Pass {
    /** Enough to even out items of unequal cost, and few enough that claiming one costs nothing. */
    private static final int RUNS_PER_THREAD = 32;

    private final AtomicLong next = new AtomicLong();

    FreePass(Grid grid, int number, int threads) {
        super(grid, number, threads);
    }

    @Override
    void work(int index, Body.Worker worker, WorkItem item) {
        long items = grid.items();
        long length = Math.max(1, items / ((long) threads * RUNS_PER_THREAD));
        item.setBarrier(grid.positions() > 1 ? UnforeseenBarrier.INSTANCE : null);
        for (long begin = next.getAndAdd(length); begin < items && !hasFailed(); begin = next.getAndAdd(length)) {
            runItems(worker, item, begin, Math.min(items, begin + length));
        }
    }

    private void runItems(Body.Worker worker, WorkItem item, long begin, long end) {
        int width = grid.globalSize(0);
        for (long row = begin / width; row * width < end; row++) {
            item.y = (int) (row % grid.globalSize(1));
            item.z = (int) (row / grid.globalSize(1));
            worker.run((int) Math.max(0, begin - row * width), (int) Math.min(width, end - row * width));
        }
    }
}
