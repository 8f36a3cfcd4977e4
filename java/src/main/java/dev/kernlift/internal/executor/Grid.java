package dev.kernlift.internal.executor;

import java.util.Arrays;

/** The work items of one launch and their groups. The last group of a dimension may be incomplete. Immutable. */
public final class Grid {
    /** One work item. */
    public static final Grid SINGLE = new Grid(new int[] {1}, new int[] {1});

    private final int[] global;
    private final int[] local;
    private final Axis x;
    private final Axis y;
    private final Axis z;

    /**
     * Keeps the two arrays, which have one size for each of one to three dimensions.
     *
     * @throws IllegalArgumentException if a global size is negative, a local size is below 1, or the items are too
     *     many to count
     */
    public Grid(int[] global, int[] local) {
        this.global = global;
        this.local = local;
        for (int dimension = 0; dimension < global.length; dimension++) {
            if (global[dimension] < 0 || local[dimension] < 1) {
                throw new IllegalArgumentException("a range needs global sizes of 0 or more and local sizes of 1 or "
                        + "more, not " + this);
            }
        }
        x = new Axis(global[0], local[0]);
        y = global.length > 1 ? new Axis(global[1], local[1]) : Axis.ABSENT;
        z = global.length > 2 ? new Axis(global[2], local[2]) : Axis.ABSENT;
        if (Math.multiplyHigh((long) globalSize(0) * globalSize(1), 4L * globalSize(2)) != 0) {
            throw new IllegalArgumentException("a range may have 2^62 work items at most, not " + this);
        }
    }

    /** The number of items along a dimension; 1 for a dimension that the grid does not have. */
    public int globalSize(int dimension) {
        return axis(dimension).globalSize;
    }

    /** The size of a complete group along a dimension; 1 for a dimension that the grid does not have. */
    public int localSize(int dimension) {
        return axis(dimension).localSize;
    }

    /** The number of groups along a dimension, an incomplete one included. */
    public int groups(int dimension) {
        return axis(dimension).groups;
    }

    public int[] globalSizes() {
        return global.clone();
    }

    public int[] localSizes() {
        return local.clone();
    }

    public long items() {
        return (long) globalSize(0) * globalSize(1) * globalSize(2);
    }

    /** The same items, each a group of its own. */
    public Grid ungrouped() {
        int[] ones = new int[global.length];
        Arrays.fill(ones, 1);
        return new Grid(global, ones);
    }

    /** The number of places in a group that some item takes. */
    public long positions() {
        return (long) occupied(0) * occupied(1) * occupied(2);
    }

    /** How many bits are set in the three local sizes, which is 3 exactly if all are powers of two. */
    public int localSizeBits() {
        return Integer.bitCount(x.localSize) + Integer.bitCount(y.localSize) + Integer.bitCount(z.localSize);
    }

    Axis axis(int dimension) {
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : Axis.ABSENT;
    }

    /** The size of the first group along a dimension. */
    int occupied(int dimension) {
        return Math.min(localSize(dimension), globalSize(dimension));
    }

    long groupCount() {
        return (long) groups(0) * groups(1) * groups(2);
    }

    @Override
    public String toString() {
        return Arrays.toString(global) + " in groups of " + Arrays.toString(local);
    }
}
