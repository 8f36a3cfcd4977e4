package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicInteger;

/** Gives each thread a block of a group's positions, which it runs for every group in turn. */
final class PositionPass extends Pass {
    private final AtomicInteger nextBlock = new AtomicInteger();

    PositionPass(Grid grid, int number, int threads) {
        super(grid, number, threads);
    }

    @Override
    void work(int index, Body.Worker worker, WorkItem item) {
        long positions = grid.positions();
        long groups = grid.groupCount();
        item.setBarrier(positions > 1 ? UnforeseenBarrier.INSTANCE : null);
        for (int block = nextBlock.getAndIncrement(); block < threads; block = nextBlock.getAndIncrement()) {
            long begin = positions / threads * block + Math.min(block, positions % threads);
            long end = begin + positions / threads + (block < positions % threads ? 1 : 0);
            for (long group = 0; group < groups && !hasFailed(); group++) {
                runBlock(worker, item, group, begin, end);
            }
        }
    }

    private void runBlock(Body.Worker worker, WorkItem item, long group, long begin, long end) {
        long position = begin;
        while (position < end) {
            long length = Math.min(end - position, grid.occupied(0) - position % grid.occupied(0));
            if (item.moveTo(group, position)) {
                worker.run(item.x, (int) Math.min(grid.globalSize(0), item.x + length));
            }
            position += length;
        }
    }
}
