package dev.kernlift.internal.batch;

import java.lang.reflect.Array;
import java.util.function.IntConsumer;

/** {@code Arrays.fill} and {@code System.arraycopy} as loops for a device, which spare an array the way home. */
final class Bulk {
    final int size;
    final IntConsumer body;
    final Object target;
    /** For a fill, the target too. */
    final Object source;

    private Bulk(int size, IntConsumer body, Object target, Object source) {
        this.size = size;
        this.body = body;
        this.target = target;
        this.source = source;
    }

    /** For the boxed arguments of either method. Null if the call would throw or do nothing, or is of another kind. */
    static Bulk of(String method, Object[] arguments) {
        Object array = arguments[0];
        if (array == null || !array.getClass().isArray() || !array.getClass().getComponentType().isPrimitive()) {
            return null;
        }
        if ("fill".equals(method)) {
            int from = arguments.length == 2 ? 0 : (Integer) arguments[1];
            int to = arguments.length == 2 ? Array.getLength(array) : (Integer) arguments[2];
            IntConsumer body = from < to && isInside(array, from, to - from)
                    ? fill(array, from, arguments[arguments.length - 1]) : null;
            return body == null ? null : new Bulk(to - from, body, array, array);
        }
        int from = (Integer) arguments[1];
        Object target = arguments[2];
        int to = (Integer) arguments[3];
        int count = (Integer) arguments[4];
        boolean suits = target != null && target != array && target.getClass() == array.getClass()
                && isInside(array, from, count) && isInside(target, to, count);
        IntConsumer body = suits ? copy(array, from, target, to) : null;
        return body == null ? null : new Bulk(count, body, target, array);
    }

    private static boolean isInside(Object array, int from, int count) {
        return from >= 0 && count > 0 && from <= Array.getLength(array) - count;
    }

    private static IntConsumer fill(Object array, int from, Object boxed) {
        if (array instanceof int[]) {
            int[] target = (int[]) array;
            int value = (Integer) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof long[]) {
            long[] target = (long[]) array;
            long value = (Long) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof float[]) {
            float[] target = (float[]) array;
            float value = (Float) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof double[]) {
            double[] target = (double[]) array;
            double value = (Double) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof byte[]) {
            byte[] target = (byte[]) array;
            byte value = (Byte) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof short[]) {
            short[] target = (short[]) array;
            short value = (Short) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof char[]) {
            char[] target = (char[]) array;
            char value = (Character) boxed;
            return index -> target[from + index] = value;
        } else if (array instanceof boolean[]) {
            boolean[] target = (boolean[]) array;
            boolean value = (Boolean) boxed;
            return index -> target[from + index] = value;
        }
        return null;
    }

    private static IntConsumer copy(Object array, int from, Object other, int to) {
        if (array instanceof int[]) {
            int[] source = (int[]) array;
            int[] target = (int[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof long[]) {
            long[] source = (long[]) array;
            long[] target = (long[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof float[]) {
            float[] source = (float[]) array;
            float[] target = (float[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof double[]) {
            double[] source = (double[]) array;
            double[] target = (double[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof byte[]) {
            byte[] source = (byte[]) array;
            byte[] target = (byte[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof short[]) {
            short[] source = (short[]) array;
            short[] target = (short[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof char[]) {
            char[] source = (char[]) array;
            char[] target = (char[]) other;
            return index -> target[to + index] = source[from + index];
        } else if (array instanceof boolean[]) {
            boolean[] source = (boolean[]) array;
            boolean[] target = (boolean[]) other;
            return index -> target[to + index] = source[from + index];
        }
        return null;
    }
}
