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

    public static KernelAccess instance() {
        return instance;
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

    protected abstract KernelRunner runner(Kernel kernel);

    // JDK 17 inlines a method that has seldom run only if it has 6 bytes at most, as these and their callees must.

    /** A shallow copy of a kernel, made without any code of its class. */
    public abstract Object twin(Kernel kernel) throws CloneNotSupportedException;

    /** The work item that a kernel was last given. */
    public abstract WorkItem item(Kernel kernel);

    /** Makes a kernel's ids those of a work item, but for the global id along {@link WorkItem#inner}. */
    public abstract void attach(Kernel kernel, WorkItem item);

    /** Sets that id, which the kernel keeps for itself. */
    public abstract void setInnerId(Kernel kernel, int id);
}
