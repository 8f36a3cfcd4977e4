package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.WorkItem;
import dev.kernlift.internal.launch.Launch;
import java.util.Objects;

/**
 * The kernel round a user's function. The translator knows this package: it leaves its frames out of every path, and
 * the fields {@code body} and {@code operator} out of every name (translator/lower/host/lambdas.h).
 */
abstract class Loop {
    /** Every {@link #shortDepth} is below this. */
    static final int LONG_DEPTH = 32;

    /** Apart, so that a kernel's own class has no initialiser. */
    private static final class Ones {
        static final int[][] BY_DIMENSIONS = {{1}, {1, 1}, {1, 1, 1}};
    }

    /** One work item on a device. Java never calls it. */
    abstract void run();

    /** So many work items of {@link #gridInJava} from the given one on, with dimension 0 innermost. */
    abstract void runInJava(JavaLoops loops, WorkItem item, int count);

    /** The work items on a device. The user's last index runs along dimension 0. */
    abstract int[] range();

    /** The function that is called for each index. */
    abstract Object body();

    /** The same loop with another function, which has the interface of this one's. */
    abstract Loop withBody(Object other);

    /** The function that combines values, or null. */
    Object operator() {
        return null;
    }

    /** The size of a work group in each dimension of the range, or null if any will do. */
    int[] group() {
        return null;
    }

    /** A loop that does this one's work and the next one's at once, through a GPU's local memory; or null. */
    Fold inGroups() {
        return null;
    }

    /** This loop, or one that does its work and the next one's at once on the thread pool. */
    Loop forJava() {
        return this;
    }

    /** The length of an inner loop in Java that is so short that the JIT should know it, and unroll it; or 0. */
    int shortDepth() {
        return 0;
    }

    /** The loop that takes this one's results further, or null. Each call makes a new one. */
    Fold next() {
        return null;
    }

    /**
     * Whether there is no work item.
     *
     * @throws IllegalArgumentException if there are too many to count
     */
    boolean isEmpty() {
        int[] range = range();
        return range.length == 2 ? range[0] == 0 || range[1] == 0 : gridOf(range).items() == 0;
    }

    /** Whether a launch for another loop of this class has this one's range. */
    boolean hasRangeOf(Launch launch) {
        int[] range = range();
        return launch.covers(range[0], range.length > 1 ? range[1] : 1, range.length > 2 ? range[2] : 1);
    }

    Grid gridInJava() {
        return gridOf(range());
    }

    /** The user's indices for a work item's ids, such as {@code (7, 2)}; null where an item has many. */
    String indicesOf(int[] ids) {
        int dimensions = range().length;
        StringBuilder text = new StringBuilder().append(ids[dimensions - 1]);
        for (int dimension = dimensions - 2; dimension >= 0; dimension--) {
            text.append(", ").append(ids[dimension]);
        }
        return dimensions == 1 ? text.toString() : "(" + text + ")";
    }

    /** Needs: a range whose work items can be counted. */
    static long itemsOf(int[] range) {
        return (long) range[0] * (range.length > 1 ? range[1] : 1) * (range.length > 2 ? range[2] : 1);
    }

    static Grid gridOf(int... range) {
        return new Grid(range, onesFor(range));
    }

    /** The result is shared, and must not be changed. */
    static int[] onesFor(int[] range) {
        return Ones.BY_DIMENSIONS[range.length - 1];
    }

    static int checkSize(int size) {
        if (size < 0) {
            throw new IllegalArgumentException("a size cannot be " + size);
        }
        return size;
    }

    static <T> T checkFunction(T function) {
        return Objects.requireNonNull(function, "the function is null");
    }

    /** True in translated code, where a call of {@code Parallel} is a plain loop within one work item. */
    static boolean isOnDevice() {
        return false;
    }

    // Translated code takes these for Kernel's.

    static int getGlobalId(int dimension) {
        throw new UnsupportedOperationException();
    }

    static int getLocalId(int dimension) {
        throw new UnsupportedOperationException();
    }

    static int getGroupId(int dimension) {
        throw new UnsupportedOperationException();
    }

    static void localBarrier() {
        throw new UnsupportedOperationException();
    }

    static void globalBarrier() {
        throw new UnsupportedOperationException();
    }
}
