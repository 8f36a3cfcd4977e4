package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.Statistics;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.parallel.PrimitiveChecks.Summary;
import dev.kernlift.testing.FallsBack;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Prefix sums, filters, sorts and reductions of objects, on the device and in Java. */
@ExtendWith(Sandbox.class)
class PrimitivesTest {
    private static final int N = 50_021;

    record Peak(int index, int value) {
        Peak higher(Peak other) {
            return other.value > value ? other : this;
        }
    }

    record Named(String name) {
    }

    private static PrimitiveChecks checksIn(Where where) {
        where.confine();
        return new PrimitiveChecks(where::assertRanHere);
    }

    @ParameterizedTest
    @EnumSource
    void prefixSumsKeepTheirOrder(Where where) {
        PrimitiveChecks checks = checksIn(where);
        for (int size : new int[] {PrimitiveChecks.LONG_SCAN, N, 2049, 2048, 129, 1}) {
            checks.scanInts(size);
            checks.scanLongs(size);
            checks.scanFloats(size);
            checks.scanDoubles(size);
        }
        float[] weights = PrimitiveChecks.floatsOf(Arrays.stream(PrimitiveChecks.terms(N)).map(Math::abs).toArray());
        Parallel.prefixSum(weights);
        assertTrue(IntStream.range(1, N).allMatch(i -> weights[i - 1] <= weights[i]));
    }

    @ParameterizedTest
    @EnumSource
    void aFilterTestsEachIndexOnceAndKeepsTheOrder(Where where) {
        PrimitiveChecks checks = checksIn(where);
        for (int size : new int[] {600_001, 8192, 257, 32, 1}) {
            for (int percent : new int[] {10, 0, 100}) {
                checks.filter(size, percent);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void sortsAreStableAndInTheOrderOfArraysSort(Where where) {
        PrimitiveChecks checks = checksIn(where);
        for (int size : new int[] {N, 3840, 513}) {
            checks.sortInts(size);
            checks.sortLongs(size);
            checks.sortFloats(size);
            checks.sortDoubles(size);
        }
        for (int size : new int[] {512, 1}) {
            checks.sortLongs(size);
            checks.sortFloats(size);
        }
        checks.sortInts(PrimitiveChecks.LONG_SORT);
    }

    @ParameterizedTest
    @EnumSource
    void objectsAreReducedInTheStatedOrder(Where where) {
        PrimitiveChecks checks = checksIn(where);
        for (int size : new int[] {600_001, 1 << 18, 4097, 65, 1}) {
            checks.reduce(size);
        }
    }

    @Test
    void aReducedBoxIsTheCanonicalOne() {
        assertSame(Boolean.TRUE, Parallel.reduce(5000, Boolean.FALSE, i -> i == 7, Boolean::logicalOr));
        assertSame(Integer.valueOf(9), Parallel.reduce(5000, 0, i -> i % 10, Integer::max));
    }

    @Test
    @FallsBack
    void objectsThatACopyCannotStandForAreReducedInJava() {
        Peak[] peaks = {new Peak(0, 1), new Peak(1, 7), new Peak(2, 3)};
        assertSame(peaks[1], Parallel.reduce(3, new Peak(-1, 0), i -> peaks[i], Peak::higher));
        assertContains(Kernlift.lastExecution().orElseThrow().toString(), "made before the launch", "keep its index");
        assertEquals("b", Parallel.reduce(2, new Named(""), i -> new Named(i > 0 ? "b" : "a"), (a, b) -> b).name());
        assertContains(Kernlift.lastExecution().orElseThrow().toString(), "holds a reference, in its field name");
    }

    @Test
    void wrongArgumentsThrowInABatchAndOutsideOne() {
        int[] three = {3, 2, 1};
        for (Consumer<Runnable> way : Arrays.<Consumer<Runnable>>asList(Runnable::run, Parallel::batch)) {
            assertThrows(NullPointerException.class, () -> way.accept(() -> Parallel.prefixSum((float[]) null)));
            assertThrows(NullPointerException.class, () -> way.accept(() -> Parallel.sort((long[]) null)));
            assertThrows(NullPointerException.class, () -> way.accept(() -> Parallel.sort(three, null)));
            assertThrows(IllegalArgumentException.class, () -> way.accept(() -> Parallel.sort(three, new int[2])));
            assertThrows(NullPointerException.class, () -> way.accept(() -> Parallel.filter(0, null, three)));
            assertThrows(NullPointerException.class, () -> way.accept(() -> Parallel.filter(0, i -> true, null)));
            assertThrows(IllegalArgumentException.class, () -> way.accept(() -> Parallel.filter(-1, i -> true, three)));
            assertThrows(NullPointerException.class,
                    () -> way.accept(() -> Parallel.reduce(1, null, i -> i, Integer::sum)));
            int[] results = {-1, -1};
            way.accept(() -> {
                Parallel.prefixSum(new double[0]);
                Parallel.sort(new float[0], new int[0]);
                results[0] = Parallel.filter(0, i -> true, three);
                results[1] = Parallel.reduce(0, 7, i -> i, Integer::sum);
            });
            assertArrayEquals(new int[] {0, 7}, results);
        }
        assertArrayEquals(new int[] {3, 2, 1}, three);
    }

    @ParameterizedTest
    @EnumSource
    void exceptionsAreThoseOfAPlainLoop(Where where) {
        where.confine();
        int[] divisors = {1, 1, 1, 1, 0};
        for (Consumer<Runnable> way : Arrays.<Consumer<Runnable>>asList(Runnable::run, Parallel::batch)) {
            int[] indices = {-1, -1, -1};
            Throwable thrown = assertThrows(ArithmeticException.class,
                    () -> way.accept(() -> filterQuotients(5, divisors, indices)));
            where.assertRanHere();
            assertEquals(PrimitivesTest.class.getName(), thrown.getStackTrace()[0].getClassName());
            assertArrayEquals(new int[] {-1, -1, -1}, indices);
            assertEquals("Index 3 out of bounds for length 3", assertThrows(ArrayIndexOutOfBoundsException.class,
                    () -> way.accept(() -> filterQuotients(4, divisors, indices))).getMessage());
            assertArrayEquals(new int[] {0, 1, 2}, indices);
            assertEquals("a term is null", assertThrows(NullPointerException.class, () -> way.accept(
                    () -> Parallel.reduce(5, 0, i -> divisors[i] > 0 ? i : null, Integer::sum))).getMessage());
            where.assertRanHere();
        }
    }

    private static void filterQuotients(int size, int[] divisors, int[] indices) {
        Parallel.filter(size, i -> 1 / divisors[i] > 0, indices);
    }

    /** Gives the highest key, and leaves the running sums of the keys and the places of the odd ones. */
    private static Peak query(int[] keys, int[] odd) {
        Parallel.sort(keys);
        Peak peak = Parallel.reduce(N, new Peak(-1, Integer.MIN_VALUE), i -> new Peak(i, keys[i]), Peak::higher);
        Parallel.prefixSum(keys);
        return new Peak(peak.index() + Parallel.filter(N, i -> (keys[i] & 1) != 0, odd), peak.value());
    }

    @Test
    void inABatchOrAResidentBlockTheArraysCrossOnceAndScratchNever() {
        int[] given = new SplittableRandom(3).ints(N).toArray();
        int[] expectedKeys = given.clone();
        int[] expectedOdd = new int[N];
        Peak[] peaks = new Peak[2];
        Parallel.on("java").batch(() -> peaks[0] = query(expectedKeys, expectedOdd));
        for (int way = 1; way < 4; way++) {
            int[] keys = given.clone();
            int[] odd = new int[N];
            Statistics before = Kernlift.statistics();
            Resident kept = way < 2 ? Resident.of() : Resident.of(keys, odd);
            if (way == 2) {
                peaks[1] = query(keys, odd);
            } else {
                Parallel.batch(() -> peaks[1] = query(keys, odd));
            }
            kept.close();
            Statistics after = Kernlift.statistics();
            Where.DEVICE.assertRanHere();
            assertEquals(before.fallbacks(), after.fallbacks());
            assertEquals(peaks[0], peaks[1]);
            assertArrayEquals(expectedKeys, keys);
            assertArrayEquals(expectedOdd, odd);
            assertTrue(after.bytesToDevice() - before.bytesToDevice() < 8L * N + 100, "way " + way);
            assertTrue(after.bytesFromDevice() - before.bytesFromDevice() < 8L * N, "way " + way);
            long waits = after.waits() - before.waits();
            assertTrue(way == 2 || waits < 12, "way " + way + " waits " + waits + " times");
        }
    }

    @Test
    void aBatchDoesNotWaitForSortsAndScans() {
        int[] keys = new SplittableRandom(4).ints(N).toArray();
        int[] expected = keys.clone();
        for (int step = 0; step < 10; step++) {
            Arrays.sort(expected);
            Arrays.parallelPrefix(expected, Integer::sum);
        }
        long waits = Kernlift.statistics().waits();
        String plan = Kernlift.explain(() -> Parallel.batch(() -> {
            for (int step = 0; step < 10; step++) {
                Parallel.on("cpu").sort(keys);
                Parallel.on("cpu").prefixSum(keys);
            }
        }));
        Where.DEVICE.assertRanHere();
        assertArrayEquals(expected, keys);
        assertTrue(Kernlift.statistics().waits() - waits < 5, plan);
        assertContains(plan, "Plan for the first launch of Parallel.sort(int[])", "queues a launch");
        assertFalse(plan.contains("outside a batch"), plan);
    }

    @Test
    void onNamesThePlace() {
        long[] keys = {3, 1, 2};
        int[] values = {0, 1, 2};
        Parallel.on("java").sort(keys, values);
        assertEquals(Attempt.Place.THREAD_POOL, Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        assertArrayEquals(new int[] {1, 2, 0}, values);
        Parallel.on("java").sort(values, values);
        assertArrayEquals(new int[] {0, 1, 2}, values);
        assertEquals(1, Parallel.on("java").filter(3, i -> keys[i] == 3, values));
        assertEquals(6L, Parallel.on("java").reduce(3, 0L, i -> keys[i], Long::sum));
        Where.JAVA.assertRanHere();
    }

    @ParameterizedTest
    @EnumSource
    void aWorkItemMayCallThem(Where where) {
        where.confine();
        int size = 300;
        double[] terms = PrimitiveChecks.terms(size);
        double[][] sums = {terms.clone(), terms.clone()};
        float[][] keys = {{Float.NaN, 0f, 2, -0f, 2}, {5, 4, 3, 2, 1}};
        int[][] values = {{0, 1, 2, 3, 4}, {0, 1, 2, 3, 4}};
        double[] results = new double[4];
        Parallel.forEach(2, row -> {
            Parallel.prefixSum(sums[row]);
            Parallel.sort(keys[row], values[row]);
            int[] own = new int[5];
            results[row] = own[Parallel.filter(5, i -> keys[row][i] < 3, own) - 1];
            results[2 + row] = Parallel.reduce(size, Summary.NONE, i -> Summary.of(terms[i], i), Summary::and).mean();
        });
        where.assertRanHere();
        double mean = PrimitiveChecks.summary(terms).mean();
        assertArrayEquals(PrimitiveChecks.prefixSums(terms, Double::sum), sums[1]);
        assertArrayEquals(new int[][] {{3, 1, 2, 4, 0}, {4, 3, 2, 1, 0}}, values);
        assertArrayEquals(new double[] {3, 1, mean, mean}, results);
    }
}
