package dev.kernlift.internal.executor;

/**
 * Learns whether a body is faster along dimension 0 or along dimension 1, as it is where {@code getGlobalId(0)} is the
 * row of an array. The slower way gets another try at ever longer intervals, since the JIT may not have been done.
 */
public final class Direction {
    /** A smaller grid fits the caches either way, and is over too soon to be timed. */
    private static final int LEAST_ITEMS = 1 << 12;

    private final long[] bestNanos = new long[2];
    private int width;
    private int height;
    private long passes;

    static boolean matters(Grid grid) {
        return grid.globalSize(1) > 1 && grid.items() >= LEAST_ITEMS;
    }

    /** The dimension for the next pass to run along. What was learnt on a grid of other sizes is dropped. */
    synchronized int next(Grid grid) {
        if (!isKnown(grid)) {
            width = grid.globalSize(0);
            height = grid.globalSize(1);
            passes = 0;
            bestNanos[0] = Long.MAX_VALUE;
            bestNanos[1] = Long.MAX_VALUE;
        }
        int faster = bestNanos[1] < bestNanos[0] ? 1 : 0;
        return Long.bitCount(passes++) == 1 ? 1 - faster : faster;
    }

    synchronized void record(Grid grid, int dimension, long nanos) {
        if (isKnown(grid)) {
            bestNanos[dimension] = Math.min(bestNanos[dimension], nanos);
        }
    }

    private boolean isKnown(Grid grid) {
        return grid.globalSize(0) == width && grid.globalSize(1) == height;
    }
}
