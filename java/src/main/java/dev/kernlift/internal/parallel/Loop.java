package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.WorkItem;
import java.util.Arrays;
import java.util.Objects;

/**
 * The kernel round a user's function. The translator knows this package: it leaves its frames out of every path, and
 * the fields {@code body} and {@code operator} out of every name (translator/lower/lambdas.h).
 */
abstract class Loop {
    /** One work item on a device. Java never calls it. */
    abstract void run();

    /** The work items from {@code begin} up to {@code end} of the item's row of {@link #gridInJava}. */
    abstract void runInJava(JavaLoops loops, WorkItem item, int begin, int end);

    /** The work items on a device. The user's last index runs along dimension 0. */
    abstract int[] range();

    /** The function that is called for each index. */
    abstract Object body();

    /** The function that combines values, or null. */
    Object operator() {
        return null;
    }

    /** The loop that takes this one's results further, or null. */
    Fold next() {
        return null;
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

    static Grid gridOf(int... range) {
        int[] ones = new int[range.length];
        Arrays.fill(ones, 1);
        return new Grid(range, ones);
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

    /** In translated code, the work item's id. */
    static int getGlobalId(int dimension) {
        throw new UnsupportedOperationException("only a device has an id along dimension " + dimension);
    }
}
