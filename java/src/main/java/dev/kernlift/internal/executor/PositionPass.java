package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicInteger;

/** Gives each thread a block of a group's positions, which it runs for every group in turn. */
final class PositionPass extends Pass {
    private final AtomicInteger nextBlock = new AtomicInteger();

    PositionPass(Grid grid, int number, int threads) {
        super(grid, number, threads);
    }

    @Override
    void work(int thread, Body.Worker worker, WorkItem item) {
        long positions = grid.positions();
        item.setBarrier(positions > 1 ? UnforeseenBarrier.INSTANCE : null);
        for (int number = nextBlock.getAndIncrement(); number < threads; number = nextBlock.getAndIncrement()) {
            Block block = new Block(positions / threads * number + Math.min(number, positions % threads),
                    positions / threads + (number < positions % threads ? 1 : 0));
            for (long z = 0; z < grid.globalSize(2); z += grid.localSize(2)) {
                for (long y = 0; y < grid.globalSize(1); y += grid.localSize(1)) {
                    for (long x = 0; x < grid.globalSize(0) && !hasFailed(); x += grid.localSize(0)) {
                        block.run(worker, item, x, y, z);
                    }
                }
            }
        }
    }

    /** Consecutive positions, counted with dimension 0 fastest. */
    private final class Block {
        private final int width = grid.occupied(0);
        private final int height = grid.occupied(1);
        private final int firstX;
        private final int firstY;
        private final int firstZ;
        private final long count;

        Block(long begin, long count) {
            firstX = (int) (begin % width);
            firstY = (int) (begin / width % height);
            firstZ = (int) (begin / width / height);
            this.count = count;
        }

        /** Runs them in the group whose first item has these ids, which may be an incomplete one. */
        void run(Body.Worker worker, WorkItem item, long groupX, long groupY, long groupZ) {
            int x = firstX;
            int y = firstY;
            int z = firstZ;
            for (long left = count; left > 0; left -= width - x, x = 0) {
                long end = Math.min(grid.globalSize(0), groupX + Math.min(width, x + left));
                if (groupX + x < end && groupY + y < grid.globalSize(1) && groupZ + z < grid.globalSize(2)) {
                    item.setGlobalIds((int) (groupX + x), (int) (groupY + y), (int) (groupZ + z));
                    worker.run(item, (int) (end - groupX - x));
                }
                if (++y == height) {
                    y = 0;
                    z++;
                }
            }
        }
    }
}
