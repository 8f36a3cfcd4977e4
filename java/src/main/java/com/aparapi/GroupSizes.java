package com.aparapi;

import java.util.Arrays;

/** Derives and checks the local sizes of a range. Programs read derived sizes back, so the rule must not change. */
final class GroupSizes {
    private static final int[] ONE = {1};
    /** A loop tends to make the same range again and again. Threads may race, since it is immutable. */
    private static Derivation last = new Derivation(ONE, ONE, 0, ONE);

    private static final class Derivation {
        private final int[] global;
        private final int[] extentLimits;
        private final int groupLimit;
        private final int[] local;

        Derivation(int[] global, int[] extentLimits, int groupLimit, int[] local) {
            this.global = global.clone();
            this.extentLimits = extentLimits.clone();
            this.groupLimit = groupLimit;
            this.local = local;
        }
    }

    private GroupSizes() {
    }

    /**
     * Three local sizes that divide the global ones. They have the largest product within the limits, then the
     * smallest sum, then the smallest width, then the smallest height.
     */
    static int[] derive(int[] global, int[] extentLimits, int groupLimit) {
        if (global.length == 1) {
            return new int[] {largestDivisor(global[0], Math.min(groupLimit, extentLimits[0])), 1, 1};
        }
        Derivation known = last;
        if (known.groupLimit != groupLimit || !Arrays.equals(known.global, global)
                || !Arrays.equals(known.extentLimits, extentLimits)) {
            known = new Derivation(global, extentLimits, groupLimit, search(global, extentLimits, groupLimit));
            last = known;
        }
        return known.local.clone();
    }

    private static int[] search(int[] global, int[] extentLimits, int groupLimit) {
        int[][] divisors = {ONE, ONE, ONE};
        for (int dimension = 0; dimension < global.length; dimension++) {
            divisors[dimension] = divisors(global[dimension], Math.min(groupLimit, extentLimits[dimension]));
        }
        int[] best = {1, 1, 1};
        for (int width : divisors[0]) {
            for (int height : divisors[1]) {
                for (int depth : divisors[2]) {
                    long product = (long) width * height * depth;
                    if (product > groupLimit) {
                        break;
                    }
                    long gain = product - best[0] * best[1] * best[2];
                    if (gain > 0 || gain == 0 && width + height + depth < best[0] + best[1] + best[2]) {
                        best[0] = width;
                        best[1] = height;
                        best[2] = depth;
                    }
                }
            }
        }
        return best;
    }

    /** Whether the local sizes divide the global ones and are within the limits. */
    static boolean fit(int[] global, int[] local, int[] extentLimits, int groupLimit) {
        long product = 1;
        for (int dimension = 0; dimension < global.length; dimension++) {
            int size = local[dimension];
            product *= size;
            if (size < 1 || size > extentLimits[dimension] || product > groupLimit
                    || global[dimension] < 0 || global[dimension] % size != 0) {
                return false;
            }
        }
        return true;
    }

    private static int largestDivisor(int size, int limit) {
        int divisor = Math.max(1, Math.min(size, limit));
        while (size % divisor != 0) {
            divisor--;
        }
        return divisor;
    }

    /** In ascending order, and never none. */
    private static int[] divisors(int size, int limit) {
        int[] found = new int[16];
        found[0] = 1;
        int count = 1;
        for (int candidate = 2; candidate <= Math.min(size / 2, limit); candidate++) {
            if (size % candidate == 0) {
                found = count + 1 < found.length ? found : Arrays.copyOf(found, 2 * found.length);
                found[count++] = candidate;
            }
        }
        if (size > 1 && size <= limit) {
            found[count++] = size;
        }
        return Arrays.copyOf(found, count);
    }
}
