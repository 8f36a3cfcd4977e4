package dev.kernlift.fuzz.subject;

import java.lang.reflect.Array;
import java.util.SplittableRandom;

/** The inputs of generated kernels. Equal arguments give equal arrays. */
public final class Data {
    /** How the rows of an array of arrays relate. */
    public enum Rows {
        REGULAR,
        RAGGED,
        /** Ragged, with some rows the same object. */
        SHARED,
        /** Ragged, with some rows null or empty. */
        HOLED
    }

    /** Whether the device is a simulator, for which millions of work items are too many. */
    public static final boolean IS_SIMULATED = "oclgrind".equals(System.getProperty("kernlift.device"));

    private static final long[] INTEGER_EDGES = {0, 1, -1, 31, 32, 63, 64, 127, -128, 255, 32767, -32768, 65535,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] FLOATING_EDGES = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, 0.49999997, 0x1p23 + 1, 0x1p31,
        -0x1p31,
        0x1p63, Float.MIN_VALUE, Float.MIN_NORMAL, Float.MAX_VALUE, Double.MIN_VALUE, Double.MAX_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    private Data() {}

    /** A primitive array of small values, arbitrary bits and the values at which arithmetic goes wrong. */
    public static Object wild(Class<?> element, long seed, int length) {
        SplittableRandom random = new SplittableRandom(seed);
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            switch (random.nextInt(5)) {
                case 0 -> set(array, i, INTEGER_EDGES[random.nextInt(INTEGER_EDGES.length)],
                        FLOATING_EDGES[random.nextInt(FLOATING_EDGES.length)]);
                case 1 -> set(array, i, random.nextLong(), element == float.class
                        ? Float.intBitsToFloat(random.nextInt()) : Double.longBitsToDouble(random.nextLong()));
                default -> set(array, i, random.nextInt(-20, 100), random.nextDouble(-100, 100));
            }
        }
        return array;
    }

    /** A primitive array of small values, whose long sums stay finite and show the order that they were taken in. */
    public static Object tame(Class<?> element, long seed, int length) {
        SplittableRandom random = new SplittableRandom(seed);
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            set(array, i, random.nextInt(-9, 10), random.nextInt(10) == 0 ? 0 : random.nextDouble(-2, 2));
        }
        return array;
    }

    /** Indices below {@code bound}, in no order. */
    public static int[] indices(long seed, int length, int bound) {
        return new SplittableRandom(seed).ints(length, 0, bound).toArray();
    }

    /** Where each of {@code rows} rows of uneven length starts, and the last one ends, among {@code total} entries. */
    public static int[] starts(long seed, int rows, int total) {
        int[] starts = new SplittableRandom(seed).ints(rows + 1, 0, total + 1).sorted().toArray();
        starts[rows] = total;
        return starts;
    }

    /** An array of arrays of the given type. Apart from holes, each has at least four elements. */
    public static Object nested(Class<?> type, long seed, Rows rows) {
        SplittableRandom random = new SplittableRandom(seed);
        int length = rows == Rows.REGULAR ? 5 : random.nextInt(4, 8);
        Class<?> element = type.getComponentType();
        if (element.isPrimitive()) {
            return wild(element, seed, length);
        }
        Object[] array = (Object[]) Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            array[i] = nested(element, random.nextLong(), rows);
        }
        if (rows == Rows.SHARED) {
            array[random.nextInt(2)] = array[2];
        } else if (rows == Rows.HOLED) {
            array[random.nextInt(length)] = null;
            array[length - 1] = Array.newInstance(element.getComponentType(), 0);
        }
        return array;
    }

    private static void set(Object array, int index, long integer, double floating) {
        switch (array.getClass().getComponentType().getName()) {
            case "boolean" -> Array.setBoolean(array, index, (integer & 1) != 0);
            case "byte" -> Array.setByte(array, index, (byte) integer);
            case "short" -> Array.setShort(array, index, (short) integer);
            case "char" -> Array.setChar(array, index, (char) integer);
            case "int" -> Array.setInt(array, index, (int) integer);
            case "long" -> Array.setLong(array, index, integer);
            case "float" -> Array.setFloat(array, index, (float) floating);
            default -> Array.setDouble(array, index, floating);
        }
    }
}
