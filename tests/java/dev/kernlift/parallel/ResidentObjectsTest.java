package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.Statistics;
import dev.kernlift.testing.FallsBack;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;

/** A block keeps the arrays that its objects reach, in whichever form a launch uses them. */
@SuppressWarnings("try")
class ResidentObjectsTest {
    private static final int N = 10_000;

    private record Layer(int[] weights, String name, Thread owner) {
    }

    private static final class Model {
        private final List<Layer> layers = List.of(layer(), layer());
        private final Map<String, int[]> named = Map.of("scratch", new int[N]);
        private final AtomicIntegerArray bins = new AtomicIntegerArray(N);
        private final Model self = this;

        private static Layer layer() {
            return new Layer(new int[N], "layer", Thread.currentThread());
        }

        void step() {
            int[] scratch = named.get("scratch");
            for (Layer layer : self.layers) {
                Parallel.forEach(N, i -> scratch[i] = layer.weights[i] + 1);
                Parallel.forEach(N, i -> layer.weights[i] = scratch[N - 1 - i]);
            }
            Parallel.forEach(N, i -> bins.incrementAndGet(i / 2));
            Where.DEVICE.assertRanHere();
        }

        int weight(int layer) {
            return layers.get(layer).weights[7];
        }
    }

    private static void assertCopiesAtMost(long in, long out, Runnable code) {
        Statistics before = Kernlift.statistics();
        code.run();
        Statistics after = Kernlift.statistics();
        assertTrue(after.bytesToDevice() - before.bytesToDevice() <= in + 4096
                && after.bytesFromDevice() - before.bytesFromDevice() <= out + 4096, before + ", then " + after);
    }

    private static void add(int[] row) {
        Parallel.forEach(row.length, i -> row[i]++);
        Where.DEVICE.assertRanHere();
    }

    private static void add(int[][] matrix) {
        Parallel.forEach(matrix.length, N, (row, column) -> matrix[row][column] += 10);
        Where.DEVICE.assertRanHere();
    }

    @Test
    void anObjectsArraysAndAtomicArraysTravelOnce() {
        Model model = new Model();
        assertCopiesAtMost(3 * 4 * N, 2 * 4 * N + 2 * N, () -> {
            try (var kept = Resident.of(model)) {
                model.step();
                Parallel.batch(() -> {
                    model.step();
                    model.step();
                });
                kept.discard(model.named);
            }
        });
        assertEquals(List.of(3, 3, 6, 0),
                List.of(model.weight(0), model.weight(1), model.bins.get(9), model.named.get("scratch")[0]));
    }

    @Test
    void partsOfItCanBeFetchedAndSent() {
        Model model = new Model();
        try (var kept = Resident.of(model)) {
            model.step();
            kept.fetch(model.layers.get(1));
            assertEquals(List.of(0, 1), List.of(model.weight(0), model.weight(1)));
            model.layers.get(1).weights[N - 8] = 40;
            kept.send(model.layers.get(1).weights);
            model.step();
            assertThrows(KernliftException.class, kept::send);
            assertThrows(IllegalArgumentException.class, () -> kept.fetch(new Model()));
        }
        assertEquals(List.of(2, 41), List.of(model.weight(0), model.weight(1)));
    }

    @Test
    void aChangeThatWasNeverSentIsNamed() {
        Model model = new Model();
        Resident kept = Resident.of(model);
        model.step();
        kept.fetch();
        model.layers.get(0).weights[0] = 5;
        model.step();
        assertContains(assertThrows(KernliftException.class, kept::close).getMessage(), "KL312", "weights");
    }

    @Test
    void theRowsOfAMatrixStayAndSoDoesAMatrixOfRows() {
        int[][] matrix = new int[3][N];
        try (var kept = Resident.of((Object) matrix)) {
            assertCopiesAtMost(4 * N, 0, () -> List.of(1, 1, 1).forEach(row -> add(matrix[row])));
            add(matrix);
            add(matrix[2]);
        }
        try (var kept = Resident.of(matrix[0], matrix[1], matrix[2])) {
            assertCopiesAtMost(3 * 4 * N, 0, () -> List.of(1, 2, 3).forEach(time -> add(matrix)));
        }
        assertArrayEquals(new int[] {40, 43, 41}, new int[] {matrix[0][5], matrix[1][5], matrix[2][5]});
    }

    @Test
    @FallsBack
    void javaThatALaunchFallsBackToSeesThem() {
        Model model = new Model();
        int[] seen = new int[1];
        try (var kept = Resident.of(model)) {
            model.step();
            Parallel.forEach(1, i -> {
                synchronized (seen) {
                    seen[0] = model.layers.get(0).weights[N - 8]++;
                }
            });
            model.step();
        }
        assertEquals(List.of(1, 3), List.of(seen[0], model.weight(0)));
    }
}
