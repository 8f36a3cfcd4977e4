package dev.kernlift.internal.standin;

import java.util.Comparator;

/**
 * What a device runs in the place of the JDK's methods of the same names, which are recursive or use raw memory. Only
 * the translator reads this class. It knows each array's class, so the tests for that cost nothing.
 */
public final class StandIns {
    private StandIns() {
    }

    static void sort(Object array) {
        sort(array, 0, lengthOf(array), null);
    }

    static void sort(Object array, Comparator<Object> order) {
        sort(array, 0, lengthOf(array), order);
    }

    static void sort(Object array, int from, int to) {
        sort(array, from, to, null);
    }

    /** Shell's sort. Objects get only its last pass, which keeps equal ones in their order. */
    static void sort(Object array, int from, int to, Comparator<Object> order) {
        int length = lengthOf(array);
        if (from > to) {
            throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
        }
        if (from < 0 || to > length) {
            throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
        }
        int gap = 1;
        while (!(array instanceof Object[]) && gap < (to - from) / 9) {
            gap = 3 * gap + 1;
        }
        for (; gap > 0; gap /= 3) {
            for (int next = from + gap; next < to; next++) {
                for (int i = next; i - gap >= from && compare(array, i, array, i - gap, order) < 0; i -= gap) {
                    swap(array, i, i - gap);
                }
            }
        }
    }

    static int mismatch(Object left, Object right, int length) {
        return mismatch(left, 0, right, 0, length);
    }

    static int mismatch(Object left, int leftFrom, Object right, int rightFrom, int length) {
        for (int i = 0; i < length; i++) {
            if (compare(left, leftFrom + i, right, rightFrom + i, null) != 0) {
                return i;
            }
        }
        return -1;
    }

    static int checkFromToIndex(int from, int to, int length) {
        if (from < 0 || from > to || to > length) {
            throw new IndexOutOfBoundsException("Range [" + from + ", " + to + ") out of bounds for length " + length);
        }
        return from;
    }

    static int checkFromIndexSize(int from, int size, int length) {
        if ((from | size | length) < 0 || size > length - from) {
            throw new IndexOutOfBoundsException(
                    "Range [" + from + ", " + from + " + " + size + ") out of bounds for length " + length);
        }
        return from;
    }

    static int getLength(Object array) {
        if (!array.getClass().isArray()) {
            throw new IllegalArgumentException("Argument is not an array");
        }
        return lengthOf(array);
    }

    /** The translator supplies this and {@link #swap}, for arrays of any class. */
    private static native int lengthOf(Object array);

    private static native void swap(Object array, int i, int j);

    @SuppressWarnings("unchecked") // As in the JDK, an element that is not Comparable fails the cast.
    private static int compare(Object left, int i, Object right, int j, Comparator<Object> order) {
        if (left instanceof Object[]) {
            Object one = ((Object[]) left)[i];
            Object other = ((Object[]) right)[j];
            return order == null ? ((Comparable<Object>) one).compareTo(other) : order.compare(one, other);
        }
        if (left instanceof float[]) {
            return Float.compare(((float[]) left)[i], ((float[]) right)[j]);
        }
        if (left instanceof double[]) {
            return Double.compare(((double[]) left)[i], ((double[]) right)[j]);
        }
        if (left instanceof long[]) {
            return Long.compare(((long[]) left)[i], ((long[]) right)[j]);
        }
        return Integer.compare(intAt(left, i), intAt(right, j));
    }

    private static int intAt(Object array, int i) {
        if (array instanceof int[]) {
            return ((int[]) array)[i];
        }
        if (array instanceof short[]) {
            return ((short[]) array)[i];
        }
        if (array instanceof char[]) {
            return ((char[]) array)[i];
        }
        if (array instanceof byte[]) {
            return ((byte[]) array)[i];
        }
        return ((boolean[]) array)[i] ? 1 : 0;
    }
}
