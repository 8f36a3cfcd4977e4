package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Direction;
import dev.kernlift.internal.executor.Pace;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;

/** Runs a kernel's work items in Java on clones of it, each of which has its own private arrays. */
final class Clones implements Body {
    private final Kernel kernel;
    private final Range range;
    private final KernelTraits traits;

    Clones(Kernel kernel, Range range) {
        this.kernel = kernel;
        this.range = range;
        traits = KernelTraits.of(kernel.getClass());
    }

    @Override
    public Needs needs() {
        return traits.needs();
    }

    @Override
    public Pace pace() {
        return traits.pace();
    }

    @Override
    public Direction direction() {
        return traits.direction();
    }

    @Override
    public Worker newWorker() {
        return new Clone(traits.reset());
    }

    /** The one worker of sequential execution, whose fields carry over from item to item. */
    Worker newSoleWorker() {
        return new Clone(null);
    }

    private Kernel newClone() {
        Kernel clone = kernel.clone();
        if (clone == kernel) {
            throw new IllegalStateException(kernel.getClass().getName() + ".clone() must return a new object");
        }
        KernelAccess.runnerOf(clone).followPasses(KernelAccess.runnerOf(kernel));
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
        private final ItemLoops loops = traits.loops();
        private final MethodHandle reset;
        private final Kernel start;
        private WorkItem item;

        /** With a {@code reset}, each item starts from the kernel's own values, as on a device. */
        Clone(MethodHandle reset) {
            this.reset = reset;
            start = reset == null ? null : kernel.clone();
        }

        @Override
        public void attach(WorkItem attached) {
            item = attached;
            KernelAccess.attachItem(clone, range, attached);
        }

        @Override
        public void run(int begin, int end) {
            try {
                loops.alongX(clone, begin, end, reset, start);
            } finally {
                KernelAccess.updateItem(clone);
            }
        }

        @Override
        public void runColumn(int begin, int end) {
            KernelAccess.moveAlongX(clone, item.globalId(0));
            loops.alongY(clone, begin, end, reset, start);
        }
    }
}
