package dev.kernlift.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The reductions, against the order that docs/parallel.md states. */
@ExtendWith(Sandbox.class)
class ReductionTest {
    /** Either side of each point at which the order or the place of a round changes, and a depth of 6. */
    private static final int[] SIZES = {1, 31, 33, 256, 257, 8193, 1 << 18, (1 << 18) + 1, 1_500_011};
    /** Of such different magnitudes that any other order gives another sum. */
    private static final double[] TERMS = new SplittableRandom(7).doubles(1_500_011, -1, 1)
            .map(value -> Math.scalb(value, (int) Math.abs(value * 1e6) % 24)).toArray();

    /** Prints both kinds of reduction with a depth of 1 and of more, a fault, and where they ran. */
    static final class All {
        public static void main(String[] args) {
            System.out.print(results() + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }

        static String results() {
            StringBuilder text = new StringBuilder();
            for (int size : new int[] {8193, TERMS.length}) {
                text.append(Parallel.sumDouble(size, i -> TERMS[i])).append(' ')
                        .append(Parallel.reduceLong(size, 1L << 32, ReductionTest::mapOf, ReductionTest::compose))
                        .append('\n');
            }
            int[] few = new int[8192];
            try {
                Parallel.minLong(few.length + 1, i -> few[i]);
            } catch (ArrayIndexOutOfBoundsException expected) {
                text.append(expected.getMessage()).append('\n');
            }
            return text.toString();
        }
    }

    private static double[] round(double[] values, int lanes, int depth) {
        int blocks = (values.length - 1) / (lanes * depth) + 1;
        double[] results = new double[Math.min(values.length, blocks * lanes)];
        for (int i = 0; i < values.length; i++) {
            results[i / (lanes * depth) * lanes + i % lanes] += values[i];
        }
        return results;
    }

    private static double sumAsDocumented(double[] terms, int lanes) {
        double[] values = round(terms, lanes, (terms.length - 1) / (1 << 18) + 1);
        values = round(values, 1, 256);
        return round(values, 1, values.length)[0];
    }

    /** Composes maps {@code x -> a * x + b} of ints, which is associative and far from commutative. */
    private static long compose(long first, long then) {
        int scale = (int) (then >> 32);
        return (long) (scale * (int) (first >> 32)) << 32 | (scale * (int) first + (int) then) & 0xffffffffL;
    }

    private static long mapOf(int index) {
        return (2L * index + 3) << 32 | index ^ 0x5bd1;
    }

    private static long[] bitsOfExtremes(double... values) {
        return Arrays.stream(new double[] {
            Parallel.sumDouble(values.length, i -> values[i]), Parallel.minDouble(values.length, i -> values[i]),
            Parallel.maxDouble(values.length, i -> values[i]),
        }).mapToLong(Double::doubleToRawLongBits).toArray();
    }

    private static long[] bits(double... values) {
        return Arrays.stream(values).mapToLong(Double::doubleToRawLongBits).toArray();
    }

    @ParameterizedTest
    @EnumSource
    void sumsHaveTheDocumentedBits(Where where) {
        where.confine();
        for (int size : SIZES) {
            double[] terms = Arrays.copyOf(TERMS, size);
            assertEquals(sumAsDocumented(terms, 32), Parallel.sumDouble(size, i -> terms[i]), "of " + size);
            where.assertRanHere();
            assertEquals(sumAsDocumented(terms, 1), Parallel.reduceDouble(size, 0, i -> terms[i], Double::sum),
                    "of " + size + " in order");
        }
        assertNotEquals(sumAsDocumented(TERMS, 32), sumAsDocumented(TERMS, 1));
    }

    @ParameterizedTest
    @EnumSource
    void theGeneralOperatorNeedNotCommute(Where where) {
        where.confine();
        long identity = 1L << 32;
        for (int size : SIZES) {
            long expected = IntStream.range(0, size).mapToLong(ReductionTest::mapOf)
                    .reduce(identity, ReductionTest::compose);
            assertEquals(expected, Parallel.reduceLong(size, identity, ReductionTest::mapOf, ReductionTest::compose));
        }
    }

    /** Java has a loop for each short depth, and one lambda may come to need several of them. */
    @Test
    void oneLambdaKeepsTheOrderAtEveryDepthInJava() {
        Where.JAVA.confine();
        long identity = 1L << 32;
        for (int depth : new int[] {3, 8, 9, 31, 32, 2, 33, 3}) {
            double[] terms = new double[(depth << 18) - 1001];
            Arrays.setAll(terms, i -> TERMS[i % TERMS.length]);
            int size = terms.length;
            assertEquals(sumAsDocumented(terms, 32), Parallel.sumDouble(size, i -> terms[i]), "at " + depth);
            assertEquals(sumAsDocumented(terms, 1), Parallel.reduceDouble(size, 0, i -> terms[i], Double::sum),
                    "at " + depth + " in order");
            assertEquals(IntStream.range(0, size).mapToLong(ReductionTest::mapOf)
                            .reduce(identity, ReductionTest::compose),
                    Parallel.reduceLong(size, identity, ReductionTest::mapOf, ReductionTest::compose));
            Where.JAVA.assertRanHere();
        }
    }

    @ParameterizedTest
    @EnumSource
    void oneTermAmongManyDecidesAnExtreme(Where where) {
        where.confine();
        double[] terms = new double[600_011];
        for (int index : new int[] {0, 300_001, terms.length - 1}) {
            for (double odd : new double[] {-0.0, 5, Double.NaN}) {
                terms[index] = odd;
                assertArrayEquals(bits(0.0 + odd, Math.min(0.0, odd), Math.max(0.0, odd)), bitsOfExtremes(terms));
                where.assertRanHere();
            }
            terms[index] = 0;
        }
    }

    @ParameterizedTest
    @EnumSource
    void longsWrapAndHaveExtremes(Where where) {
        where.confine();
        long[] values = new SplittableRandom(1).longs(5001).toArray();
        assertEquals(Arrays.stream(values).sum(), Parallel.sumLong(values.length, i -> values[i]));
        assertEquals(Arrays.stream(values).min().orElseThrow(), Parallel.minLong(values.length, i -> values[i]));
        assertEquals(Arrays.stream(values).max().orElseThrow(), Parallel.maxLong(values.length, i -> values[i]));
    }

    @ParameterizedTest
    @EnumSource
    void zerosInfinitiesAndNansHaveOneAnswer(Where where) {
        where.confine();
        double nan = Double.NaN;
        double infinity = Double.POSITIVE_INFINITY;
        assertArrayEquals(bits(0.0, infinity, -infinity), bitsOfExtremes());
        assertArrayEquals(bits(0.0, -0.0, -0.0), bitsOfExtremes(-0.0, -0.0, -0.0));
        assertArrayEquals(bits(0.0, -0.0, 0.0), bitsOfExtremes(0.0, -0.0, 0.0));
        assertArrayEquals(bits(-6, -3, -1), bitsOfExtremes(-1, -3, -2));
        assertArrayEquals(bits(nan, -infinity, infinity), bitsOfExtremes(infinity, 1, -infinity));
        assertArrayEquals(bits(nan, nan, nan), bitsOfExtremes(1, Double.longBitsToDouble(0xfff8000000000123L), 2));
    }

    @Test
    void aGpuGivesTheSameInGroupsAndWhereTheyAreTooLargeForIt(@TempDir Path folder) {
        Where.JAVA.confine();
        String expected = All.results() + "GPU";
        long[] launches = new long[2];
        for (int groupLimit : new int[] {256, 64}) {
            FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Card").maxGroupSize(groupLimit)
                    .computeUnits(1024);
            assertEquals(expected, new ChildJvm(folder).drivers(driver).property("kernlift.fallback", "none")
                    .run(All.class).successfulOut());
            launches[groupLimit / 256] = Collections.frequency(driver.counters().log(), "clEnqueueNDRangeKernel");
        }
        assertTrue(launches[1] < launches[0], Arrays.toString(launches));
    }

    @Test
    void noTermsGiveTheIdentity() {
        assertEquals(0, Parallel.sumLong(0, i -> 1));
        assertEquals(Long.MAX_VALUE, Parallel.minLong(0, i -> 1));
        assertEquals(Long.MIN_VALUE, Parallel.maxLong(0, i -> 1));
        assertEquals(1.0, Parallel.reduceDouble(0, 1, i -> 2, (left, right) -> left * right));
        assertThrows(IllegalArgumentException.class, () -> Parallel.sumDouble(-1, i -> 1));
        assertThrows(NullPointerException.class, () -> Parallel.reduceLong(0, 0, i -> 1, null));
    }

    @ParameterizedTest
    @EnumSource
    void theLargestSizeOverflowsNothing(Where where) {
        where.confine();
        long most = Integer.MAX_VALUE;
        assertEquals(most * (most - 1) / 2, Parallel.sumLong(Integer.MAX_VALUE, i -> i));
        assertEquals(most * (most - 1) / 2, Parallel.reduceLong(Integer.MAX_VALUE, 0, i -> i, Long::sum));
    }

    @ParameterizedTest
    @EnumSource
    void eachTermIsWorkedOutOnceAndMayThrow(Where where) {
        where.confine();
        int[] visits = new int[300_007];
        for (int size : new int[] {visits.length, visits.length + 1}) {
            Runnable count = () -> assertEquals(size, Parallel.sumLong(size, i -> ++visits[i]));
            if (size == visits.length) {
                count.run();
                assertEquals(size, Arrays.stream(visits).filter(times -> times == 1).count());
            } else {
                var thrown = assertThrows(ArrayIndexOutOfBoundsException.class, count::run);
                assertEquals("Index 300007 out of bounds for length 300007", thrown.getMessage());
                assertEquals("sumLong", thrown.getStackTrace()[1].getMethodName());
            }
            where.assertRanHere();
        }
    }

    @ParameterizedTest
    @EnumSource
    void theOperatorSeesResidentArraysAndMayThrowInAnyRound(Where where) {
        where.confine();
        int[] values = new int[300_000];
        try (var kept = Resident.of(values)) {
            Parallel.forEach(values.length, i -> values[i] = -Math.abs(i - 234_567));
            assertEquals(234_567, Parallel.reduceLong(values.length, -1, i -> i,
                    (a, b) -> a < 0 || b >= 0 && values[(int) b] > values[(int) a] ? b : a));
            kept.fetch();
        }
        assertThrows(ArithmeticException.class, () -> Parallel.reduceLong(2000, 0, i -> 1L << 53, Math::addExact));
    }

    @ParameterizedTest
    @EnumSource
    void aNestedReductionHasTheSameBits(Where where) {
        where.confine();
        int[] sizes = {0, 5, 256, 257, 300_001};
        double[] sums = new double[2 * sizes.length];
        double total = Parallel.sumDouble(sizes.length, k -> {
            sums[2 * k] = Parallel.sumDouble(sizes[k], i -> TERMS[i]);
            sums[2 * k + 1] = Parallel.reduceDouble(sizes[k], 0, i -> TERMS[i], Double::sum);
            return Parallel.maxLong(sizes[k] + 1, i -> i);
        });
        where.assertRanHere();
        assertEquals(Arrays.stream(sizes).sum(), total);
        for (int k = 1; k < sizes.length; k++) {
            assertEquals(sumAsDocumented(Arrays.copyOf(TERMS, sizes[k]), 32), sums[2 * k]);
            assertEquals(sumAsDocumented(Arrays.copyOf(TERMS, sizes[k]), 1), sums[2 * k + 1]);
        }
    }
}
