package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.Pace;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.reflect.Array;
import java.lang.reflect.Field;

/** Runs a kernel's work items in Java on clones of it, each of which has its own private arrays. */
final class Clones implements Body {
    private final Kernel kernel;
    private final Range range;
    private final Order order;
    private final KernelTraits traits;

    Clones(Kernel kernel, Range range, Grid grid) {
        this.kernel = kernel;
        this.range = range;
        traits = KernelTraits.of(kernel.getClass());
        boolean isLine = grid.items() == grid.globalSize(0);
        order = isLine || traits.needs() != Needs.NOTHING ? Order.XYZ : traits.bestOrder().suitedTo(grid);
    }

    @Override
    public Needs needs() {
        return traits.needs();
    }

    @Override
    public boolean storesToSlotsOnly() {
        return traits.storesToSlotsOnly();
    }

    @Override
    public Pace pace() {
        return traits.pace();
    }

    @Override
    public Order order() {
        return order;
    }

    @Override
    public Worker newWorker() {
        return new Clone(traits.poolLoops().in(order));
    }

    /** The one worker of sequential execution, whose fields carry over from item to item. */
    Worker newSoleWorker(Order its) {
        return new Clone(traits.soleLoops().in(its));
    }

    private Kernel newClone() {
        Kernel clone = kernel.clone();
        if (clone == kernel) {
            throw new IllegalStateException(kernel.getClass().getName() + ".clone() must return a new object");
        }
        KernelAccess.runnerOf(clone).followPasses(KernelAccess.runnerOf(kernel));
        KernelAccess.runnerOf(clone).setShownRange(range);
        for (Field field : traits.privateArrays()) {
            write(field, clone, copyOf(read(field, clone)));
        }
        return clone;
    }

    private static Object copyOf(Object array) {
        if (array == null) {
            return null;
        }
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        for (int row = 0; row < length && array.getClass().getComponentType().isArray(); row++) {
            Array.set(copy, row, copyOf(Array.get(array, row)));
        }
        return copy;
    }

    private static Object read(Field field, Kernel from) {
        try {
            return field.get(from);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("cannot read " + field, e);
        }
    }

    static void write(Field field, Kernel to, Object value) {
        try {
            field.set(to, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("cannot assign " + field, e);
        }
    }

    private final class Clone implements Worker {
        private final Kernel clone = newClone();
        private final ItemLoops.Planned loop;
        private final Kernel start;

        Clone(ItemLoops.Planned loop) {
            this.loop = loop;
            start = loop.startOf(clone);
        }

        @Override
        public void run(WorkItem item, int count) {
            loop.run(clone, start, item, count);
        }

        @Override
        public void runAcrossGroups(WorkItem item, int count) {
            loop.runAcrossGroups(clone, start, item, count);
        }
    }
}
