package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.WorkItem;
import java.util.Objects;

/** The way to a kernel's hidden state. {@link Kernel} installs the one instance when its class is initialised. */
public abstract class KernelAccess {
    private static KernelAccess instance;

    protected KernelAccess() {
    }

    public static void install(KernelAccess access) {
        instance = access;
    }

    public static KernelRunner runnerOf(Kernel kernel) {
        return instance.runner(kernel);
    }

    /**
     * The sizes that a range has now.
     *
     * @throws IllegalArgumentException if they make no sense
     */
    public static Grid gridOf(Range range) {
        int dimensions = Objects.requireNonNull(range, "the range is null").getDims();
        if (dimensions < 1 || dimensions > 3) {
            throw new IllegalArgumentException("a range has one to three dimensions, not " + dimensions);
        }
        int[] global = new int[dimensions];
        int[] local = new int[dimensions];
        for (int dimension = 0; dimension < dimensions; dimension++) {
            global[dimension] = range.getGlobalSize(dimension);
            local[dimension] = range.getLocalSize(dimension);
        }
        return new Grid(global, local);
    }

    static void attachItem(Kernel worker, Range range, WorkItem item) {
        instance.attach(worker, range, item);
    }

    static void runItems(Kernel worker, int begin, int end) {
        instance.run(worker, begin, end);
    }

    protected abstract KernelRunner runner(Kernel kernel);

    /** Calls {@code run()} for each global id of dimension 0 from {@code begin} up to {@code end}. */
    protected abstract void run(Kernel worker, int begin, int end);

    /** Makes a kernel's ids those of a work item. */
    protected abstract void attach(Kernel worker, Range range, WorkItem item);
}
