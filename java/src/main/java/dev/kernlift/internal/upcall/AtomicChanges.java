package dev.kernlift.internal.upcall;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Applies what a launch did to its copies of atomics to the real ones, which other threads may be updating too. */
public final class AtomicChanges {
    /** In the order of {@code Combiner} in translator/types/launch.h, which describes them. */
    private enum Combiner { ADD, MIN, MAX, AND, OR, XOR, SET, COMPARE_AND_SET }

    private static final Combiner[] COMBINERS = Combiner.values();
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);

    private AtomicChanges() {
    }

    /**
     * Called from native code.
     *
     * @param target an {@code int[]}, a {@code long[]}, one atomic object or an array of them
     * @param listed three longs for each change: the index, and the values before and after the launch
     * @return how many were applied, which is all unless a compare-and-set failed
     */
    static int apply(Object target, int ordinal, ByteBuffer listed) {
        Combiner combiner = COMBINERS[ordinal];
        LongBuffer changes = listed.order(ByteOrder.nativeOrder()).asLongBuffer();
        int applied = 0;
        for (; changes.hasRemaining(); applied++) {
            int index = (int) changes.get();
            long before = changes.get();
            long after = changes.get();
            Object holder = target instanceof Object[] ? ((Object[]) target)[index] : target;
            long current = before;
            while (!compareAndSet(holder, index, current, combine(combiner, current, before, after))) {
                if (combiner == Combiner.COMPARE_AND_SET) {
                    return applied;
                }
                current = get(holder, index);
            }
        }
        return applied;
    }

    /** What the launch's updates give if they start from {@code current} rather than from {@code before}. */
    private static long combine(Combiner combiner, long current, long before, long after) {
        switch (combiner) {
            case ADD:
                return current + (after - before);
            case MIN:
                return Math.min(current, after);
            case MAX:
                return Math.max(current, after);
            case AND:
                return current & ~(before ^ after);
            case OR:
                return current | (before ^ after);
            case XOR:
                return current ^ (before ^ after);
            default:
                return after;
        }
    }

    private static long get(Object holder, int index) {
        if (holder instanceof int[]) {
            return (int) INTS.getVolatile((int[]) holder, index);
        }
        if (holder instanceof long[]) {
            return (long) LONGS.getVolatile((long[]) holder, index);
        }
        if (holder instanceof AtomicBoolean) {
            return ((AtomicBoolean) holder).get() ? 1 : 0;
        }
        return holder instanceof AtomicInteger ? ((AtomicInteger) holder).get() : ((AtomicLong) holder).get();
    }

    private static boolean compareAndSet(Object holder, int index, long expected, long value) {
        if (holder instanceof int[]) {
            return INTS.compareAndSet((int[]) holder, index, (int) expected, (int) value);
        }
        if (holder instanceof long[]) {
            return LONGS.compareAndSet((long[]) holder, index, expected, value);
        }
        if (holder instanceof AtomicBoolean) {
            return ((AtomicBoolean) holder).compareAndSet(expected != 0, value != 0);
        }
        return holder instanceof AtomicInteger ? ((AtomicInteger) holder).compareAndSet((int) expected, (int) value)
                : ((AtomicLong) holder).compareAndSet(expected, value);
    }
}
