package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.PrivateCopy;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.invoke.MethodHandle;

/**
 * The loop, of which each plan gets a {@link PrivateCopy} in which the JIT sees that plan as constants.
 *
 * <p>A store of the id for each item slows a body that waits for memory by half. So the loop works on a twin of the
 * clone, which HotSpot keeps in registers if it inlines {@code run()} and the kernel has eight fields at most,
 * Kernlift's three included. The twin must not be passed to a method that may not be inlined, and a call of one
 * between lines would drive the innermost loop's values out of their registers.
 */
public final class PlainItemLoop implements ItemLoop {
    private static final KernelAccess ACCESS = KernelAccess.instance();
    private static final Plan KNOWN = (Plan) PrivateCopy.constantOf(PlainItemLoop.class);
    private static final int INNER = KNOWN == null ? 0 : KNOWN.order.inner();
    private static final int MIDDLE = KNOWN == null ? 0 : KNOWN.order.middle();
    private static final MethodHandle RESET = KNOWN == null ? null : KNOWN.reset;
    private static final Class<?> STATELESS = KNOWN == null ? null : KNOWN.stateless;

    @Override
    public void run(Plan plan, Kernel clone, Kernel start, WorkItem item, int count) {
        int inner = KNOWN == null ? plan.order.inner() : INNER;
        int middle = KNOWN == null ? plan.order.middle() : MIDDLE;
        MethodHandle reset = KNOWN == null ? plan.reset : RESET;
        Kernel kernel;
        try {
            kernel = clone.getClass() == STATELESS ? (Kernel) ACCESS.twin(clone) : clone;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
        ACCESS.attach(kernel, item);
        int length = item.grid().globalSize(inner);
        // The JIT profiles this test in each copy, and makes it a constant where it has had only one answer.
        boolean shifts = item.grid().localSizeBits() == 3;
        int id = item.globalId(inner);
        int left = count;
        try {
            while (true) {
                // With no call between this store and the loop, the JIT knows in run() which id is the loop's.
                item.setInner(inner);
                item.setShifts(shifts);
                int end = left < length - id ? id + left : length;
                for (left -= end - id; id < end; id++) {
                    ACCESS.setInnerId(kernel, id);
                    kernel.run();
                    if (reset != null) {
                        reset(reset, kernel, start);
                    }
                }
                if (left == 0) {
                    return;
                }
                id = 0;
                item.setGlobalId(middle, item.globalId(middle) + 1);
            }
        } finally {
            item.setGlobalId(inner, id);
        }
    }

    @Override
    public void runAcrossGroups(Plan plan, Kernel clone, Kernel start, WorkItem item, int count) {
        MethodHandle reset = KNOWN == null ? plan.reset : RESET;
        Kernel kernel;
        try {
            kernel = clone.getClass() == STATELESS ? (Kernel) ACCESS.twin(clone) : clone;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
        ACCESS.attach(kernel, item);
        int step = item.grid().localSize(0);
        boolean shifts = item.grid().localSizeBits() == 3;
        int id = item.globalId(0);
        try {
            item.setInner(0);
            item.setShifts(shifts);
            for (int left = count; left > 0; left--, id += step) {
                ACCESS.setInnerId(kernel, id);
                kernel.run();
                if (reset != null) {
                    reset(reset, kernel, start);
                }
            }
        } finally {
            item.setGlobalId(0, id);
        }
    }

    /** After the item rather than before, it makes the item's own stores to those fields dead. */
    private static void reset(MethodHandle reset, Kernel kernel, Kernel start) {
        try {
            reset.invokeExact(kernel, start);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot reset the fields of " + start.getClass().getName(), e);
        }
    }
}
