package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.reflect.Field;
import java.util.List;

/**
 * Runs one launch's work items on the kernel object itself, so that its fields are one for the items and the host, in
 * the order that Java gives them.
 */
final class Original implements AutoCloseable {
    private static final KernelAccess ACCESS = KernelAccess.instance();
    /** With this as the innermost dimension, a kernel asks its work item for every id. */
    private static final int NO_DIMENSION = Integer.MIN_VALUE;

    private final Kernel kernel;
    private final WorkItem itemBefore;
    private final Range rangeBefore;
    private final WorkItem ids;

    Original(Kernel kernel, Range range, Grid grid) {
        this.kernel = kernel;
        itemBefore = ACCESS.item(kernel);
        rangeBefore = KernelAccess.runnerOf(kernel).shownRange();
        ids = WorkItem.forEachThread(grid);
        ids.setInner(NO_DIMENSION);
        KernelAccess.runnerOf(kernel).setShownRange(range);
        ACCESS.attach(kernel, ids);
    }

    /** A worker that may run beside others. Needs: items that keep nothing of their own in the kernel. */
    Body.Worker newWorker(Order order) {
        return new Beside(order);
    }

    /**
     * A worker that has the kernel to itself whenever it runs, and meanwhile puts its own values in some fields.
     *
     * @param clone where those values come from
     * @param resets whether the primitive ones start afresh for each item
     */
    Body.Worker newLoneWorker(Order order, List<Field> fields, Kernel clone, boolean resets) {
        return new Alone(order, fields, clone, resets);
    }

    @Override
    public void close() {
        ACCESS.attach(kernel, itemBefore);
        KernelAccess.runnerOf(kernel).setShownRange(rangeBefore);
    }

    /** A subclass takes up the kernel in {@link #resume}, and leaves it in {@link #pause}. */
    private abstract class Loop implements Body.Worker {
        WorkItem current;
        private final Order order;

        Loop(Order order) {
            this.order = order;
        }

        @Override
        public void run(WorkItem item, int count) {
            runEvery(1, item, count);
        }

        @Override
        public void runAcrossGroups(WorkItem item, int count) {
            runEvery(item.grid().localSize(0), item, count);
        }

        void afterItem() {
        }

        private void runEvery(int step, WorkItem item, int count) {
            int inner = order.inner();
            int length = item.grid().globalSize(inner);
            current = item;
            resume();
            try {
                for (int left = count; left > 0; left--) {
                    kernel.run();
                    afterItem();
                    if (item.globalId(inner) < length - step) {
                        item.setGlobalId(inner, item.globalId(inner) + step);
                    } else {
                        item.setGlobalId(inner, 0);
                        item.setGlobalId(order.middle(), item.globalId(order.middle()) + 1);
                    }
                }
            } finally {
                pause();
            }
        }
    }

    private final class Beside extends Loop {
        /** That of the launch around this one, if the thread is in another. */
        private WorkItem outer;

        Beside(Order order) {
            super(order);
        }

        @Override
        public void resume() {
            // All threads are in the same pass, and a store each time would take the cache line from the others.
            if (ids.pass() != current.pass()) {
                ids.setPass(current.pass());
            }
            outer = ids.replaceHere(current);
        }

        @Override
        public void pause() {
            ids.replaceHere(outer);
        }
    }

    private final class Alone extends Loop {
        private final List<Field> fields;
        private final Kernel clone;
        private final boolean resets;
        /** The values that are not in the kernel: this worker's while it pauses, and the host's while it runs. */
        private final Object[] aside;

        Alone(Order order, List<Field> fields, Kernel clone, boolean resets) {
            super(order);
            this.fields = fields;
            this.clone = clone;
            this.resets = resets;
            aside = fields.stream().map(field -> Fields.read(field, clone)).toArray();
        }

        @Override
        public void resume() {
            current.setInner(NO_DIMENSION);
            ACCESS.attach(kernel, current);
            swap();
        }

        @Override
        public void pause() {
            swap();
        }

        @Override
        void afterItem() {
            for (Field field : fields) {
                if (resets && field.getType().isPrimitive()) {
                    Fields.write(field, kernel, Fields.read(field, clone));
                }
            }
        }

        private void swap() {
            for (int index = 0; index < aside.length; index++) {
                Object value = Fields.read(fields.get(index), kernel);
                Fields.write(fields.get(index), kernel, aside[index]);
                aside[index] = value;
            }
        }
    }
}
