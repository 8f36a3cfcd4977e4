package dev.kernlift.internal.upcall;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/** Applies what a launch did to its copies of atomics to the real ones, which other threads may be updating too. */
public final class AtomicChanges {
    /** In the order of {@code Combiner} in translator/types/launch.h, which describes them. */
    private enum Combiner { ADD, MIN, MAX, AND, OR, XOR, SET, COMPARE_AND_SET }

    private static final Combiner[] COMBINERS = Combiner.values();
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final VarHandle FLOATS = MethodHandles.arrayElementVarHandle(float[].class);
    private static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);
    private static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
    private static final VarHandle CHARS = MethodHandles.arrayElementVarHandle(char[].class);
    private static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    private static final VarHandle BOOLEANS = MethodHandles.arrayElementVarHandle(boolean[].class);

    private AtomicChanges() {
    }

    /**
     * Called from native code.
     *
     * @param target an array of ints, longs, floats or doubles; or one atomic object or adder, or an array of them;
     *     or for a compare-and-set any primitive array
     * @param listed three longs for each change: the index, and the bits before and after the launch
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
            if (holder instanceof LongAdder) {
                ((LongAdder) holder).add(after - before);
            } else if (holder instanceof DoubleAdder) {
                ((DoubleAdder) holder).add(change(Double.longBitsToDouble(before), Double.longBitsToDouble(after)));
            } else if (!compareAndSet(holder, index, before, after)) {
                if (combiner == Combiner.COMPARE_AND_SET) {
                    return applied;
                }
                merge(holder, index, combiner, before, after);
            }
        }
        return applied;
    }

    /** For an element that another thread has changed since the launch read it. */
    private static void merge(Object holder, int index, Combiner combiner, long before, long after) {
        long current;
        long merged;
        do {
            current = get(holder, index);
            if (combiner == Combiner.SET || !(holder instanceof float[] || holder instanceof double[])) {
                merged = combine(combiner, current, before, after);
            } else if (holder instanceof float[]) {
                merged = Float.floatToRawIntBits(
                        (float) combine(combiner, asFloat(current), asFloat(before), asFloat(after)));
            } else {
                merged = Double.doubleToRawLongBits(combine(combiner, Double.longBitsToDouble(current),
                        Double.longBitsToDouble(before), Double.longBitsToDouble(after)));
            }
        } while (!compareAndSet(holder, index, current, merged));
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

    private static double combine(Combiner combiner, double current, double before, double after) {
        return combiner == Combiner.ADD ? current + change(before, after)
                : combiner == Combiner.MIN ? Math.min(current, after) : Math.max(current, after);
    }

    /** A sum that has become infinite or NaN stays so. */
    private static double change(double before, double after) {
        return Double.isFinite(after) ? after - before : after;
    }

    private static double asFloat(long bits) {
        return Float.intBitsToFloat((int) bits);
    }

    private static long get(Object holder, int index) {
        if (holder instanceof float[]) {
            return Float.floatToRawIntBits((float) FLOATS.getVolatile((float[]) holder, index));
        }
        if (holder instanceof double[]) {
            return Double.doubleToRawLongBits((double) DOUBLES.getVolatile((double[]) holder, index));
        }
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
        if (holder instanceof float[]) {
            return FLOATS.compareAndSet(
                    (float[]) holder, index, Float.intBitsToFloat((int) expected), Float.intBitsToFloat((int) value));
        }
        if (holder instanceof double[]) {
            return DOUBLES.compareAndSet(
                    (double[]) holder, index, Double.longBitsToDouble(expected), Double.longBitsToDouble(value));
        }
        if (holder instanceof int[]) {
            return INTS.compareAndSet((int[]) holder, index, (int) expected, (int) value);
        }
        if (holder instanceof long[]) {
            return LONGS.compareAndSet((long[]) holder, index, expected, value);
        }
        if (holder instanceof short[]) {
            return SHORTS.compareAndSet((short[]) holder, index, (short) expected, (short) value);
        }
        if (holder instanceof char[]) {
            return CHARS.compareAndSet((char[]) holder, index, (char) expected, (char) value);
        }
        if (holder instanceof byte[]) {
            return BYTES.compareAndSet((byte[]) holder, index, (byte) expected, (byte) value);
        }
        if (holder instanceof boolean[]) {
            return BOOLEANS.compareAndSet((boolean[]) holder, index, expected != 0, value != 0);
        }
        if (holder instanceof AtomicBoolean) {
            return ((AtomicBoolean) holder).compareAndSet(expected != 0, value != 0);
        }
        return holder instanceof AtomicInteger ? ((AtomicInteger) holder).compareAndSet((int) expected, (int) value)
                : ((AtomicLong) holder).compareAndSet(expected, value);
    }
}
