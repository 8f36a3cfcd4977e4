package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;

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
    public Worker newWorker() {
        Kernel clone = newClone();
        List<Field> stored = traits.storedScalars();
        return stored.isEmpty() ? new Plain(clone) : new Resetting(clone, stored);
    }

    /** The one worker of sequential execution, whose fields carry over from item to item. */
    Worker newSoleWorker() {
        return new Plain(newClone());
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

    private class Plain implements Worker {
        final Kernel clone;

        Plain(Kernel clone) {
            this.clone = clone;
        }

        @Override
        public void attach(WorkItem item) {
            KernelAccess.attachItem(clone, range, item);
        }

        @Override
        public void run(int begin, int end) {
            KernelAccess.runItems(clone, begin, end);
        }
    }

    /** Starts each item from the kernel's own values, as a device does. */
    private final class Resetting extends Plain {
        private final Field[] fields;
        private final Object[] values;

        Resetting(Kernel clone, List<Field> stored) {
            super(clone);
            fields = stored.toArray(new Field[0]);
            values = new Object[fields.length];
            for (int index = 0; index < fields.length; index++) {
                values[index] = read(fields[index], clone);
            }
        }

        @Override
        public void run(int begin, int end) {
            for (int x = begin; x < end; x++) {
                for (int index = 0; index < fields.length; index++) {
                    write(fields[index], clone, values[index]);
                }
                super.run(x, x + 1);
            }
        }
    }
}
