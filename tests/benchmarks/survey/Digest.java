package survey;

import java.util.List;

/** What two JVMs compare in place of their arrays. */
final class Digest {
    private static final double TOLERANCE = 1e-3;
    private static final int WEIGHTS = 7;

    private long bits;
    private double sum;
    private int count;

    private Digest() {}

    /** A word for each array: a hash of its bits, and a weighted sum of its magnitudes. */
    static String of(List<Object> arrays) {
        StringBuilder text = new StringBuilder();
        for (Object array : arrays) {
            Digest digest = new Digest();
            digest.addAll(array);
            text.append(digest.bits).append(':').append(digest.sum).append(' ');
        }
        return text.toString().strip();
    }

    static boolean agree(String left, String right, boolean exactly) {
        String[] ours = left.split("[: ]");
        String[] theirs = right.split("[: ]");
        boolean close = !exactly && ours.length == theirs.length;
        for (int i = 1; close && i < ours.length; i += 2) {
            double wanted = Double.parseDouble(theirs[i]);
            close = Math.abs(Double.parseDouble(ours[i]) - wanted) <= TOLERANCE * wanted;
        }
        return close || left.equals(right);
    }

    private void addAll(Object array) {
        if (array instanceof float[]) {
            for (float value : (float[]) array) {
                add(Float.floatToIntBits(value), value);
            }
        } else if (array instanceof double[]) {
            for (double value : (double[]) array) {
                add(Double.doubleToLongBits(value), value);
            }
        } else if (array instanceof int[]) {
            for (int value : (int[]) array) {
                add(value, value);
            }
        } else if (array instanceof long[]) {
            for (long value : (long[]) array) {
                add(value, value);
            }
        } else if (array instanceof char[]) {
            for (char value : (char[]) array) {
                add(value, value);
            }
        } else {
            for (byte value : (byte[]) array) {
                add(value, value);
            }
        }
    }

    private void add(long pattern, double value) {
        bits = bits * 0x9e3779b97f4a7c15L + pattern;
        sum += Math.abs(value) * (1 + count++ % WEIGHTS);
    }
}
