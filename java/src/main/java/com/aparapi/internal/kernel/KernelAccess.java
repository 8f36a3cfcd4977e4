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

    /** Sets the global id of dimension 0, which the worker keeps for itself rather than in its item. */
    public static void moveAlongX(Kernel worker, int x) {
        instance.setX(worker, x);
    }

    public static void moveAlongY(Kernel worker, int y) {
        instance.setY(worker, y);
    }

    /** Brings a worker's item up to date with {@link #moveAlongX}. */
    static void updateItem(Kernel worker) {
        instance.update(worker);
    }

    protected abstract KernelRunner runner(Kernel kernel);

    protected abstract void setX(Kernel worker, int x);

    protected abstract void setY(Kernel worker, int y);

    protected abstract void update(Kernel worker);

    /** Makes a kernel's ids those of a work item. */
    protected abstract void attach(Kernel worker, Range range, WorkItem item);
}
