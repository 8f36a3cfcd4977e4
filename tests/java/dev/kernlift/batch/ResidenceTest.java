package dev.kernlift.batch;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Ordinary serial code keeps a batch's arrays on the device. */
class ResidenceTest {
    private static final int N = 50_000;
    private static final int BYTES = 4 * N;

    private interface Layer {
        void apply(int[] in, int[] out);
    }

    private record Shift(int by) implements Layer {
        @Override
        public void apply(int[] in, int[] out) {
            Parallel.forEach(N, i -> out[i] = in[(i + 1) % N] + by);
        }
    }

    private static final class Model {
        private final List<Layer> layers = new ArrayList<>(List.of(new Shift(1), new Shift(2)));
        private int[] current = new int[N];
        private int[] next = new int[N];
        private int steps;

        void step() {
            for (Layer layer : layers) {
                layer.apply(current, next);
                int[] old = current;
                current = next;
                next = old;
            }
            steps++;
        }
    }

    private static final class Doubling extends Kernel {
        private final int[] values;

        Doubling(int[] values) {
            this.values = values;
        }

        @Override
        public void run() {
            values[getGlobalId()] = 2 * values[getGlobalId()] + 1;
        }
    }

    private static int[] all(int value) {
        return IntStream.range(0, N).map(i -> value).toArray();
    }

    @Test
    void objectsListsAndFieldsThatSwapBuffers() {
        Model model = new Model();
        Traffic.of(() -> {
            while (model.steps < 50) {
                model.step();
            }
        }).assertAtMost(2, BYTES, 2 * BYTES);
        assertArrayEquals(all(150), model.current);
        assertArrayEquals(all(148), model.next);
    }

    @Test
    void scratchArraysNeverTravel() {
        int[] total = new int[N];
        Traffic.of(() -> {
            for (int step = 0; step < 200; step++) {
                int[] scratch = new int[N];
                Parallel.forEach(N, i -> scratch[i] = total[i] + 1);
                Parallel.forEach(N, i -> total[i] = scratch[N - 1 - i]);
            }
        }).assertAtMost(4, BYTES, BYTES);
        assertArrayEquals(all(200), total);
    }

    @Test
    void anArrayThatOutlastsTheBatchComesHome() {
        List<int[]> kept = new ArrayList<>();
        Runnable[] later = new Runnable[1];
        int[] seen = new int[1];
        Traffic.of(() -> {
            int[] listed = new int[N];
            int[] captured = new int[N];
            Parallel.forEach(N, i -> listed[i] = 3);
            Parallel.forEach(N, i -> captured[i] = 4);
            kept.add(listed);
            later[0] = () -> seen[0] = captured[N - 1];
        }).assertAtMost(2, 0, 2 * BYTES);
        later[0].run();
        assertArrayEquals(all(3), kept.get(0));
        assertEquals(4, seen[0]);
    }

    @Test
    void aTestForConvergenceWaitsAndCopiesNoArray() {
        float[] x = new float[N];
        Arrays.fill(x, 1024);
        int[] turns = new int[1];
        Traffic traffic = Traffic.of(() -> {
            while (Parallel.maxDouble(N, i -> x[i]) > 1) {
                Parallel.forEach(N, i -> x[i] /= 2);
                turns[0]++;
            }
        }).assertAtMost(13, BYTES, BYTES);
        assertEquals(10, turns[0]);
        assertEquals(1, x[N - 1]);
        assertContains(traffic.plan(), "ResidenceTest.java:", "needs the result of a reduction (11 times)");
    }

    @Test
    void singleElementsTravelByThemselves() {
        int[] cells = new int[N];
        Traffic.of(() -> {
            for (int step = 0; step < 20; step++) {
                cells[0] = cells[N - 1] + step;
                Parallel.forEach(N - 1, i -> cells[i + 1] += cells[0] & 3);
            }
        }).assertAtMost(22, BYTES, BYTES);
        int first = 0;
        int others = 0;
        for (int step = 0; step < 20; step++) {
            first = others + step;
            others += first & 3;
        }
        assertEquals(List.of(first, others, others), List.of(cells[0], cells[1], cells[N - 1]));
    }

    private static void normalise(double[] x, float[] y, double[] history, long[] counts) {
        double last = 1;
        for (int step = 0; step < history.length; step++) {
            double sum = Parallel.sumDouble(N, i -> x[i] * x[i]);
            double ratio = sum / last;
            long count = Parallel.sumLong(N, i -> x[i] > 0.001 ? 1 : 0);
            float scale = (float) (1 / Math.sqrt(sum)) * 1.5f + (float) (count / 1e9);
            Parallel.forEach(N, i -> {
                y[i] += (float) ratio;
                x[i] = x[i] * scale + 1e-4;
            });
            history[step] = -ratio;
            counts[step] = count;
            last = sum;
        }
    }

    @Test
    void resultsOfReductionsStayOnTheDeviceWithJavasBits() {
        double[] x = IntStream.range(0, N).mapToDouble(i -> i % 77 / 7.0).toArray();
        double[] plainX = x.clone();
        float[] y = new float[N];
        float[] plainY = new float[N];
        double[][] history = new double[2][30];
        long[][] counts = new long[2][30];
        normalise(plainX, plainY, history[0], counts[0]);
        Traffic.of(() -> normalise(x, y, history[1], counts[1])).assertAtMost(2, 3 * BYTES, 3 * BYTES);
        assertArrayEquals(plainX, x);
        assertArrayEquals(plainY, y);
        assertArrayEquals(history[0], history[1]);
        assertArrayEquals(counts[0], counts[1]);
    }

    @Test
    void fillsAndCopiesOfArraysOnTheDeviceRunThere() {
        int[] a = new int[N];
        int[] b = new int[N];
        Traffic.of(() -> {
            for (int step = 0; step < 10; step++) {
                Parallel.forEach(N, i -> a[i] += b[i] + 1);
                System.arraycopy(a.clone(), 0, b, 0, N);
                Arrays.fill(a, 1);
            }
        }).assertAtMost(2, 2 * BYTES, 2 * BYTES);
        assertArrayEquals(all(1), a);
        assertArrayEquals(all(19), b);
    }

    @Test
    void kernelsAreQueuedToo() {
        int[] values = new int[N];
        Doubling kernel = new Doubling(values);
        Traffic.of(() -> {
            for (int step = 0; step < 5; step++) {
                kernel.execute(N);
                new Doubling(values).execute(Range.create(N));
                Parallel.forEach(N, i -> values[i] -= 1);
            }
        }).assertAtMost(2, BYTES, BYTES);
        assertArrayEquals(all(682), values);
        assertTrue(Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @Test
    void aMatrixStaysAsAWhole() {
        int[][] grid = new int[200][250];
        Traffic.of(() -> {
            for (int step = 0; step < 5; step++) {
                Parallel.forEach(200, 250, (row, column) -> grid[row][column] += row);
            }
        }).assertAtMost(2, BYTES + 8000, BYTES);
        assertEquals(5 * 199, grid[199][249]);
        int[] row = grid[7];
        Traffic.of(() -> {
            Parallel.forEach(200, 250, (r, column) -> grid[r][column]++);
            grid[7][1] = 2 * grid[7][0];
            Parallel.forEach(200, 250, (r, column) -> grid[r][column]++);
            Parallel.forEach(250, column -> row[column]++);
        });
        assertArrayEquals(new int[] {38, 74, 38}, Arrays.copyOf(row, 3));
    }

    @Test
    void onlyThePartsInUseTravel() {
        int[] large = new int[100 * N];
        Traffic.of(() -> {
            Parallel.forEach(N, i -> large[i] += 1);
            Parallel.forEach(N, i -> large[99 * N + i] = large[N - 1 - i] + 1);
        }).assertAtMost(2, BYTES, 2 * BYTES);
        assertEquals(3L * N, Arrays.stream(large).sum());
    }

    @Test
    void aBatchInsideABatchIsPartOfIt() {
        int[] values = new int[N];
        Runnable inner = () -> Parallel.forEach(N, i -> values[i]++);
        Traffic.of(() -> {
            for (int step = 0; step < 10; step++) {
                Parallel.batch(inner);
            }
        }).assertAtMost(2, BYTES, BYTES);
        assertArrayEquals(all(10), values);
    }

    @Test
    void launchesThatCanThrowAreQueuedWithoutAWait() {
        int[] next = IntStream.range(0, N).map(i -> (i + 1) % N).toArray();
        int[] at = new int[N];
        Traffic traffic = Traffic.of(() -> {
            for (int step = 0; step < 100; step++) {
                Parallel.forEach(N, i -> at[i] = next[at[i]]);
            }
        });
        assertTrue(traffic.waits() <= 2, traffic.toString());
        assertArrayEquals(all(100), at);
    }

    private static double rescale(double[] x, int[] order) {
        double first = Parallel.sumDouble(x.length, i -> x[i]);
        double last = first;
        for (int step = 0; step < 100; step++) {
            double next = Parallel.sumDouble(x.length, i -> x[order[i]]);
            double ratio = last / next;
            double shift = Math.sqrt(first / next);
            Parallel.forEach(x.length, i -> x[i] = x[i] * ratio + shift);
            last = next;
        }
        return first + last;
    }

    @Test
    void manyReductionsBehindLaunchesThatCanThrowNeedNoWait() {
        int[] order = new int[1000];
        Arrays.setAll(order, i -> i * 7 % 500);
        double[] expected = new double[order.length];
        Arrays.setAll(expected, i -> 1 + i % 13);
        double[] actual = expected.clone();
        double[] results = {rescale(expected, order), 0};
        Traffic traffic = Traffic.of(() -> results[1] = rescale(actual, order));
        assertArrayEquals(expected, actual);
        assertEquals(results[0], results[1]);
        assertTrue(traffic.waits() <= 3, traffic.toString());
    }

    @Test
    void residentArraysStayAfterTheBatch() {
        int[] values = new int[N];
        Runnable count = () -> Parallel.forEach(N, i -> values[i]++);
        try (var kept = Resident.of(values)) {
            Traffic.of(count).assertAtMost(2, BYTES, 0);
            Traffic.of(() -> {
                count.run();
                kept.fetch(values);
                values[0] += 10;
                kept.send(values);
                count.run();
            }).assertAtMost(4, BYTES, BYTES);
        }
        assertEquals(List.of(13, 3), List.of(values[0], values[1]));
    }

    private static long hash(int[] values) {
        long hash = 0;
        for (int value : values) {
            hash = 31 * hash + value;
        }
        return hash;
    }

    @Test
    void explainNamesEachLineThatForcesACopy() {
        int[] values = new int[N];
        AtomicInteger odd = new AtomicInteger();
        StringWriter log = new StringWriter();
        long[] hashes = new long[1];
        Runnable count = () -> Parallel.forEach(N, i -> values[i]++);
        int line = new Throwable().getStackTrace()[0].getLineNumber();
        String plan = Traffic.of(() -> {
            count.run();
            log.write('0' + values[0]);
            count.run();
            Parallel.forEach(N, i -> odd.addAndGet(values[i] & 2));
            count.run();
            hashes[0] = hash(values);
        }).plan();
        assertContains(plan, "Plan for the batch at Traffic.java:", ":" + (line - 1) + ": queues a launch (3 times)",
                ":" + (line + 3) + ": waits for the device and brings the results home, since it calls StringWriter.",
                ":" + (line + 5) + ": waits for the device and brings", "KL315", "odd.value is atomic",
                "since it reads many elements");
        assertEquals(List.of("1", 2 * N, hash(all(3))), List.of(log.toString(), odd.get(), hashes[0]));
    }
}
