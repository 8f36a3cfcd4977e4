package dev.kernlift.internal.executor;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Gives each thread a block of a group's positions, which it runs for every group in turn.
 *
 * <p>The slots of neighbouring blocks share cache lines, which threads that go group by group take from each other in
 * every group. So where the items store to nothing else, a thread stays on one position for many groups.
 */
final class PositionPass extends Pass {
    /** So many groups dwarf the move of a cache line, and what they read is still cached for the next position. */
    private static final int TILE = 256;

    private final AtomicInteger nextBlock = new AtomicInteger();
    /** How many groups along dimension 0 a position runs in before the next. */
    private final int tile;

    PositionPass(Grid grid, int number, int threads, boolean storesToSlotsOnly) {
        super(grid, number, threads);
        long line = Math.min(grid.occupied(0), (grid.positions() - 1) / threads + 1);
        // Of the two loops, the longer is the inner one. A line of one item goes through memory alike in both.
        tile = (storesToSlotsOnly || line == 1) && line < Math.min(TILE, grid.groups(0)) ? TILE : 1;
    }

    @Override
    void work(int thread, Body.Worker worker, WorkItem item) {
        long positions = grid.positions();
        item.setBarrier(positions > 1 ? UnforeseenBarrier.INSTANCE : null);
        if (threads == 1) {
            new Walk(grid, Order.XYZ, Integer.MAX_VALUE).run(worker, item, 0, grid.items());
            return;
        }
        long step = (long) tile * grid.localSize(0);
        for (int number = nextBlock.getAndIncrement(); number < threads; number = nextBlock.getAndIncrement()) {
            Block block = new Block(positions / threads * number + Math.min(number, positions % threads),
                    positions / threads + (number < positions % threads ? 1 : 0));
            for (long z = 0; z < grid.globalSize(2); z += grid.localSize(2)) {
                for (long y = 0; y < grid.globalSize(1); y += grid.localSize(1)) {
                    for (long x = 0; x < grid.globalSize(0) && !hasFailed(); x += step) {
                        block.run(worker, item, x, y, z);
                    }
                }
            }
        }
    }

    /** Runs the items of one line of a group, and those at the same positions in the rest of its tile. */
    private void runLine(Body.Worker worker, WorkItem item, int begin, int end, int y, int z) {
        if (tile == 1) {
            item.setGlobalIds(begin, y, z);
            worker.run(item, end - begin);
            return;
        }
        for (int x = begin; x < end; x++) {
            item.setGlobalIds(x, y, z);
            worker.runAcrossGroups(item, Math.min(tile, (grid.globalSize(0) - 1 - x) / grid.localSize(0) + 1));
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

        /** Runs them in the tile whose first item has these ids, which may be an incomplete one. */
        void run(Body.Worker worker, WorkItem item, long groupX, long groupY, long groupZ) {
            int x = firstX;
            int y = firstY;
            int z = firstZ;
            for (long left = count; left > 0; left -= width - x, x = 0) {
                long end = Math.min(grid.globalSize(0), groupX + Math.min(width, x + left));
                if (groupX + x < end && groupY + y < grid.globalSize(1) && groupZ + z < grid.globalSize(2)) {
                    runLine(worker, item, (int) (groupX + x), (int) end, (int) (groupY + y), (int) (groupZ + z));
                }
                if (++y == height) {
                    y = 0;
                    z++;
                }
            }
        }
    }
}
