package dev.kernlift.fuzz.subject;

import java.util.Arrays;

/** The least and greatest index that a kernel uses in each of its arrays, from which arrays are cut to fit. */
public final class Extents {
    /** Indices that spread further than this have overflowed, and are left to fault. */
    private static final int LONGEST = 1 << 16;

    private final long[] least;
    private final long[] greatest;

    public Extents(int arrays) {
        least = new long[arrays];
        greatest = new long[arrays];
        Arrays.fill(least, Integer.MAX_VALUE);
        Arrays.fill(greatest, Integer.MIN_VALUE);
    }

    public void note(int array, int index) {
        least[array] = Math.min(least[array], index);
        greatest[array] = Math.max(greatest[array], index);
    }

    /** Makes the array's least index -1. */
    public void cutStart(int array) {
        least[array]++;
    }

    /** Makes the array's greatest index its length. */
    public void cutEnd(int array) {
        greatest[array]--;
    }

    /** Gives every array some elements at each end that the kernel must leave alone. */
    public void widen() {
        Arrays.setAll(least, array -> least[array] - 3);
        Arrays.setAll(greatest, array -> greatest[array] + 40);
    }

    /** What to add to the array's indices. */
    public int offset(int array) {
        return (int) -least[array];
    }

    public int[] array(int array) {
        return (int[]) Data.wild(int.class, array,
                (int) Math.max(0, Math.min(LONGEST, greatest[array] - least[array] + 1)));
    }
}
