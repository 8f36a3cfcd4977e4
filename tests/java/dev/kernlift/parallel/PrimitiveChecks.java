package dev.kernlift.parallel;

import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** Holds the primitives against the JDK, and against the orders that docs/primitives.md states. Needs no JUnit. */
final class PrimitiveChecks {
    /** Two tiles or more in each chunk of a scan, and a last one that is not full. */
    static final int LONG_SCAN = (1 << 21) + 2049;
    /** The same for a sort. */
    static final int LONG_SORT = 1024 * 3840 + 3841;
    private static final double[] EDGES = {Double.NaN, Double.longBitsToDouble(0xfff8000000000000L), 0.0, -0.0,
        Double.longBitsToDouble(-1L), Double.longBitsToDouble(Long.MAX_VALUE), Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, Double.MIN_VALUE, -Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE,
        Float.MIN_VALUE, -Float.MAX_VALUE};

    /** Has a field of each size, and an operator that is not commutative. */
    record Summary(int count, double mean, double squares, float greatest, long first, boolean isOdd) {
        static final Summary NONE = new Summary(0, 0, 0, Float.NEGATIVE_INFINITY, -1, false);

        static Summary of(double value, int index) {
            return value == 0 ? NONE : new Summary(1, value, 0, (float) value, index, true);
        }

        Summary and(Summary other) {
            if (this == NONE || other == NONE) {
                return this == NONE ? other : this;
            }
            int both = count + other.count;
            double step = other.mean - mean;
            return new Summary(both, mean + step * other.count / both,
                    squares + other.squares + step * step * count * other.count / both,
                    Math.max(greatest, other.greatest), other.greatest > greatest ? other.first : first,
                    isOdd ^ other.isOdd);
        }
    }

    private final Runnable afterEach;

    /** @param afterEach checks where a call ran */
    PrimitiveChecks(Runnable afterEach) {
        this.afterEach = afterEach;
    }

    /** Of such different magnitudes that any other order gives other sums. */
    static double[] terms(int size) {
        return new SplittableRandom(size).doubles(size, -1, 1)
                .map(value -> Math.scalb(value, (int) Math.abs(value * 1e6) % 24)).toArray();
    }

    static float[] floatsOf(double[] values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }

    static double[] prefixSums(double[] terms, DoubleBinaryOperator add) {
        double[] sums = terms.clone();
        int chunk = 2048 * ((terms.length - 1) / (1 << 21) + 1);
        int[] lengths = {1, 8, 128, 2048, chunk, Integer.MAX_VALUE};
        for (int level = 1; level < lengths.length; level++) {
            int part = lengths[level - 1];
            for (int i = 0; i < sums.length; i++) {
                if (i % lengths[level] >= part) {
                    sums[i] = add.applyAsDouble(sums[i - i % part - 1], sums[i]);
                }
            }
        }
        return sums;
    }

    static Summary summary(double[] terms) {
        Summary[] values = new Summary[terms.length];
        Arrays.setAll(values, i -> Summary.of(terms[i], i));
        for (int run = (terms.length - 1) / (1 << 18) + 1; values.length > 1; run = 64) {
            Summary[] results = new Summary[(values.length - 1) / run + 1];
            Arrays.fill(results, Summary.NONE);
            for (int i = 0; i < values.length; i++) {
                results[i / run] = results[i / run].and(values[i]);
            }
            values = results;
        }
        return values[0];
    }

    void scanInts(int size) {
        int[] sums = new SplittableRandom(size).ints(size).toArray();
        int[] expected = sums.clone();
        Arrays.parallelPrefix(expected, Integer::sum);
        Parallel.prefixSum(sums);
        same(expected, sums, "the sums of ints", size);
    }

    void scanLongs(int size) {
        long[] sums = new SplittableRandom(size).longs(size).toArray();
        long[] expected = sums.clone();
        Arrays.parallelPrefix(expected, Long::sum);
        Parallel.prefixSum(sums);
        same(expected, sums, "the sums of longs", size);
    }

    void scanFloats(int size) {
        double[] terms = Arrays.stream(terms(size)).map(value -> (float) value).toArray();
        terms[0] = -0.0;
        float[] sums = floatsOf(terms);
        Parallel.prefixSum(sums);
        same(floatsOf(prefixSums(terms, (left, right) -> (float) (left + right))), sums, "the sums of floats", size);
    }

    void scanDoubles(int size) {
        double[] sums = terms(size);
        double[] expected = prefixSums(sums, Double::sum);
        Parallel.prefixSum(sums);
        same(expected, sums, "the sums of doubles", size);
    }

    /** So many of 100 indices pass. The test counts its calls. */
    void filter(int size, int percent) {
        int[] values = new SplittableRandom(size).ints(size, 0, 100).toArray();
        byte[] calls = new byte[size];
        int[] passing = IntStream.range(0, size).filter(i -> values[i] < percent).toArray();
        int[] indices = new int[passing.length + 3];
        Arrays.fill(indices, -1);
        int[] expected = indices.clone();
        System.arraycopy(passing, 0, expected, 0, passing.length);
        same(passing.length, Parallel.filter(size, i -> ++calls[i] > 0 && values[i] < percent, indices), "count", size);
        same(expected, indices, "the indices", size);
        same(true, IntStream.range(0, size).allMatch(i -> calls[i] == 1), "the calls of the test", size);
    }

    void sortInts(int size) {
        int[] keys = new SplittableRandom(size).ints(size).toArray();
        keys[0] = Integer.MAX_VALUE;
        keys[size / 2] = Integer.MIN_VALUE;
        int[] expected = keys.clone();
        Arrays.sort(expected);
        Parallel.sort(keys);
        same(expected, keys, "the sorted ints", size);
    }

    void sortLongs(int size) {
        long[] keys = new SplittableRandom(size).longs(size).map(key -> key >> key % 64).toArray();
        keys[0] = Long.MAX_VALUE;
        keys[size / 2] = Long.MIN_VALUE;
        long[] expected = keys.clone();
        Arrays.sort(expected);
        Parallel.sort(keys);
        same(expected, keys, "the sorted longs", size);
    }

    /** With values, which show that it is stable. Each key must keep its bits. */
    void sortFloats(int size) {
        float[] given = floatsOf(keys(size));
        float[] keys = given.clone();
        int[] values = IntStream.range(0, size).toArray();
        Parallel.sort(keys, values);
        same(order(size, Comparator.comparing(i -> given[i])), values, "the order of floats", size);
        same(true, IntStream.range(0, size).allMatch(
                i -> Float.floatToRawIntBits(keys[i]) == Float.floatToRawIntBits(given[values[i]])), "floats", size);
    }

    void sortDoubles(int size) {
        double[] given = keys(size);
        double[] keys = given.clone();
        int[] values = IntStream.range(0, size).toArray();
        Parallel.sort(keys, values);
        same(order(size, Comparator.comparing(i -> given[i])), values, "the order of doubles", size);
        same(true, IntStream.range(0, size).allMatch(i -> Double.doubleToRawLongBits(keys[i])
                == Double.doubleToRawLongBits(given[values[i]])), "doubles", size);
    }

    /** The first terms give the identity itself, which must reach the operator as that very object. */
    void reduce(int size) {
        double[] terms = terms(size);
        Arrays.fill(terms, 0, Math.min(size, 200), 0);
        Summary result = Parallel.reduce(size, Summary.NONE, i -> Summary.of(terms[i], i), Summary::and);
        same(summary(terms), result, "the summary", size);
        same(size <= 200, result == Summary.NONE, "the identity", size);
    }

    /** A third are edge values, and a third repeat. */
    private static double[] keys(int size) {
        SplittableRandom random = new SplittableRandom(size);
        return IntStream.range(0, size).mapToDouble(i -> i % 3 == 0 ? EDGES[random.nextInt(EDGES.length)]
                : i % 3 == 1 ? random.nextInt(-20, 20) : random.nextDouble(-1e6, 1e6)).toArray();
    }

    private static int[] order(int size, Comparator<Integer> byKey) {
        return IntStream.range(0, size).boxed().sorted(byKey).mapToInt(i -> i).toArray();
    }

    private void same(Object expected, Object actual, String what, int size) {
        afterEach.run();
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("wrong for a size of " + size + ": " + what);
        }
    }
}
