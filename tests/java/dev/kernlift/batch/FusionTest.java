package dev.kernlift.batch;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.FastMath;
import dev.kernlift.Parallel;
import dev.kernlift.internal.settings.Settings;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each kind of fusion applies, keeps the plain run's bits and has its switch; and none applies where it must not. */
class FusionTest {
    private static final int N = 40_000;

    @FastMath
    private static final class Fast {
        static void scaleAndAdd(float[][] data) {
            float[] x = data[0];
            Parallel.forEach(N, i -> x[i] *= 3);
            Parallel.forEach(N, i -> x[i] += 1);
        }
    }

    @AfterEach
    void restoreSettings() {
        System.clearProperty("kernlift.disable");
        Settings.reload();
    }

    private static float[][] data() {
        Random random = new Random(1);
        float[][] data = new float[3][N];
        for (float[] row : data) {
            for (int i = 0; i < N; i++) {
                row[i] = random.nextFloat();
            }
        }
        return data;
    }

    private static Traffic compare(Consumer<float[][]> program) {
        float[][] plain = data();
        float[][] batched = data();
        program.accept(plain);
        Traffic traffic = Traffic.of(() -> program.accept(batched));
        assertArrayEquals(plain, batched);
        return traffic;
    }

    private static void assertFuses(String kind, int fused, int apart, Consumer<float[][]> program) {
        Traffic traffic = compare(program);
        assertEquals(fused, traffic.launches(), traffic.plan());
        assertContains(traffic.plan(), "is fused with");
        System.setProperty("kernlift.disable", kind);
        Settings.reload();
        assertEquals(apart, compare(program).launches());
    }

    @Test
    void anElementWiseChain() {
        assertFuses("fuse-chains", 1, 3, data -> {
            float[] x = data[0];
            float[] y = data[1];
            Parallel.forEach(N, i -> y[i] = x[i] * 1.1f);
            Parallel.forEach(N, i -> y[i] += 0.3f);
            Parallel.forEach(N, i -> x[i] = Math.max(y[i], x[i]));
        });
    }

    @Test
    void aMapIntoAReduction() {
        // The reduction has three rounds, and a launch stores its result.
        assertFuses("fuse-reductions", 4, 5, data -> {
            float[] x = data[0];
            float[] y = data[1];
            Parallel.forEach(N, i -> y[i] -= 0.5f * x[i]);
            data[2][0] = (float) Parallel.sumDouble(N, i -> y[i] * y[i]);
        });
    }

    /** Each of these terms reads what a later index of its own work item writes. */
    @Test
    void aMapJoinsALargeReductionOnlyIfEachIndexNeedsItsOwnResults() {
        int size = 1 << 19;
        long[] sums = new long[3];
        int[][] cells = new int[3][size];
        Traffic own = Traffic.of(() -> {
            int[] third = cells[2];
            Parallel.forEach(size, i -> third[i] = i + 1);
            sums[2] = Parallel.sumLong(size, i -> third[i]);
        });
        assertContains(own.plan(), "inside the reduction");
        Traffic others = Traffic.of(() -> {
            int[] first = cells[0];
            int[] second = cells[1];
            Parallel.forEach(size, i -> first[i] = i + 1);
            sums[0] = Parallel.reduceLong(size, 0, i -> first[i / 2 * 2 + 1], Long::sum);
            Parallel.forEach(size, i -> second[i] = i + 1);
            sums[1] = Parallel.sumLong(size, i -> second[i / 64 * 64 + 32 + i % 32]);
        });
        assertLacks(others.plan(), "inside the reduction");
        long all = size * (size + 1L) / 2;
        assertArrayEquals(new long[] {all + size / 2, all + 16L * size, all}, sums);
    }

    @Test
    void aProductWithWhatFollowsIt() {
        int n = 96;
        assertFuses("fuse-epilogues", 1, 2, data -> {
            float[] a = data[0];
            float[] b = data[1];
            float[] c = data[2];
            Parallel.forEach(n, n, (i, j) -> {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            });
            Parallel.forEach(n, n, (i, j) -> c[i * n + j] = Math.max(c[i * n + j] - 24, 0));
        });
    }

    @Test
    void smallIndependentLaunches() {
        assertFuses("fuse-siblings", 1, 3, data -> {
            float[] x = data[0];
            float[] y = data[1];
            float[] z = data[2];
            Parallel.forEach(100, i -> x[i] += 1);
            Parallel.forEach(700, i -> y[i] *= 2);
            Parallel.forEach(30, i -> z[i] = i);
        });
    }

    @Test
    void aLoopOfSmallLaunches() {
        assertFuses("fuse-loops", 1, 200, FusionTest::smooth);
    }

    static void smooth(float[][] data) {
        float[] a = data[0];
        float[] b = data[1];
        int n = a.length / 20;
        for (int step = 0; step < 100; step++) {
            Parallel.forEach(n, i -> b[i] = 0.5f * (a[i] + a[(i + 1) % n]));
            Parallel.forEach(n / 50, 50, (row, i) -> a[row * 50 + i] = b[(row * 50 + i + n - 1) % n] + 0.01f * row);
        }
    }

    private static void addTwice(float[] in, float[] middle, float[] out) {
        Parallel.forEach(N - 1, i -> middle[i] = 2 * in[i]);
        Parallel.forEach(N - 1, i -> out[i + 1] = middle[i] + 1);
    }

    @Test
    void aLaunchIsRepeatedOnlyWithTheSameCapturesAndSizes() {
        compare(data -> {
            for (int step = 0; step < 600; step++) {
                float[] x = data[step / 7 % 3];
                long shift = (long) (step / 11) << 32;
                Parallel.forEach(50 + step / 13, i -> x[i] = 0.5f * x[i] + (shift >> 32));
            }
        });
    }

    @Test
    void theArithmeticOnASumJoinsItsLastRound() {
        // Apart, there are two loops, three rounds and the arithmetic.
        assertFuses("fuse-reductions", 4, 6, data -> {
            float[] x = data[0];
            Parallel.forEach(N, i -> x[i] += 1);
            float mean = (float) (Parallel.sumDouble(N, i -> x[i]) / N);
            Parallel.forEach(N, i -> x[i] -= mean);
        });
    }

    @Test
    void theSameLambdasAreNotFusedWhenTheirArraysAreOne() {
        assertEquals(1, compare(data -> addTwice(data[0], data[1], data[2])).launches());
        assertEquals(2, compare(data -> addTwice(data[0], data[1], data[0])).launches());
    }

    @Test
    void neighboursChecksAndFastMathKeepLaunchesApart() {
        Traffic traffic = compare(data -> {
            float[] x = data[0];
            float[] y = data[1];
            Parallel.forEach(N, i -> y[i] = x[i] + 1);
            Parallel.forEach(N, i -> x[i] = y[N - 1 - i]);
            Parallel.forEach(N, i -> y[i] = x[(int) y[i]]);
            Fast.scaleAndAdd(data);
        });
        assertLacks(traffic.plan(), "fused");
        assertEquals(5, traffic.launches());
    }
}
