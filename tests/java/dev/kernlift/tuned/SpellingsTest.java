package dev.kernlift.tuned;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.FastMath;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loop nests that are rewritten, from Java's bytecode and through the whole runtime. */
class SpellingsTest {
    private static final int N = 101;

    @TempDir
    Path folder;

    private final float[] a = floats(N * N, 1);
    private final float[] b = floats(N * N, 2);

    @FastMath(reorder = true)
    private static final class AnyOrder {
        static float sum(float[] values) {
            float[] total = new float[1];
            Parallel.forEach(1, i -> {
                for (float value : values) {
                    total[i] += value;
                }
            });
            return total[0];
        }
    }

    @FastMath
    private static final class JavasOrder {
        static float sum(float[] values) {
            float[] total = new float[1];
            Parallel.forEach(1, i -> {
                for (float value : values) {
                    total[i] += value;
                }
            });
            return total[0];
        }
    }

    /** One step of a breadth-first search from a hub, whose 5,000 edges reach 1,000 vertices. */
    static final class Search {
        public static void main(String[] args) {
            int[] starts = {0, 5000, 5003};
            int[] targets = IntStream.range(0, 5003).map(edge -> edge * 7 % 1000).toArray();
            AtomicIntegerArray seen = new AtomicIntegerArray(1000);
            AtomicInteger tail = new AtomicInteger();
            int[] next = new int[1000];
            System.out.print(Kernlift.explain(() -> Parallel.forEach(2, vertex -> {
                int first = starts[vertex];
                Parallel.forEach(starts[vertex + 1] - first, edge -> {
                    int target = targets[first + edge];
                    if (seen.get(target) == 0 && seen.compareAndSet(target, 0, 1)) {
                        next[tail.getAndIncrement()] = target;
                    }
                });
            })));
            System.out.print("found " + tail + " " + Arrays.stream(next).distinct().count() + " on "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }
    }

    /** Sparse rows as textbooks write them, and then an inner call that prints. */
    static final class Rows {
        public static void main(String[] args) {
            int[] starts = IntStream.rangeClosed(0, 20_000).map(row -> row == 0 ? 0 : 5000 + row).toArray();
            float[] values = floats(25_000, 4);
            float[] sums = new float[20_000];
            IntConsumer addRow = row -> {
                float sum = 0;
                for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
                    sum += values[entry];
                }
                sums[row] = sum;
            };
            System.out.print(Kernlift.explain(() -> Parallel.forEach(sums.length, addRow)));
            float[] onDevice = sums.clone();
            IntStream.range(0, sums.length).forEach(addRow);
            System.out.print("same " + Arrays.equals(sums, onDevice) + ",");
            Parallel.forEach(2, row -> Parallel.forEach(starts[row + 1] - starts[row], entry -> {
                if (entry % 1000 == 7) {
                    System.out.print(" " + entry);
                }
            }));
            System.out.print(" on " + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }
    }

    private static float[] floats(int length, int seed) {
        Random random = new Random(seed);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat();
        }
        return values;
    }

    private float dot(int row, int column) {
        float sum = 0;
        for (int k = 0; k < N; k++) {
            sum += a[row * N + k] * b[column * N + k];
        }
        return sum;
    }

    private int bestMatch(int row) {
        int at = 0;
        float best = 0;
        for (int column = 0; column < N; column++) {
            float match = dot(row, column);
            if (match > best) {
                best = match;
                at = column;
            }
        }
        return at;
    }

    private static void assertRanOnADevice() {
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @Test
    void aProductInsideAReductionKeepsItsBits() {
        IntToDoubleFunction term = id -> dot(id / N, id % N);
        double[] sum = new double[1];
        String plan = Kernlift.explain(() -> sum[0] = Parallel.sumDouble(N * N, term));
        assertRanOnADevice();
        assertContains(plan, "loop distribution: applied", "Kernel that runs before it", "tiling: applied");
        assertEquals(Parallel.on("java").sumDouble(N * N, term), sum[0]);
    }

    @Test
    void aSearchIsQueuedInABatchAndThrowsFromItsOwnItem() {
        int[] matches = new int[N];
        int[] places = IntStream.range(0, N).toArray();
        Runnable search = () -> Parallel.forEach(N, row -> matches[row] += places[places[bestMatch(row)]]);
        assertContains(Kernlift.explain(search), "loop distribution: applied");
        long waits = Kernlift.statistics().waits();
        Parallel.batch(() -> {
            for (int step = 0; step < 20; step++) {
                search.run();
            }
        });
        assertRanOnADevice();
        assertTrue(Kernlift.statistics().waits() - waits < 5);
        assertArrayEquals(IntStream.range(0, N).map(row -> 21 * bestMatch(row)).toArray(), matches);

        places[bestMatch(0)] = -3;
        assertEquals("Index -3 out of bounds for length 101",
                assertThrows(ArrayIndexOutOfBoundsException.class, search::run).getMessage());
        assertRanOnADevice();
    }

    @Test
    void aPlanServesEveryValueThatStartsASum() {
        int[] values = new int[4 * 100_000];
        int[] sums = new int[100_000];
        for (int bias : new int[] {1, 2, 3}) {
            Parallel.forEach(sums.length, i -> {
                int sum = bias;
                for (int k = 0; k < 4; k++) {
                    sum += values[4 * i + k];
                }
                sums[i] = sum;
            });
            assertRanOnADevice();
            assertEquals(bias, sums[500]);
        }
    }

    @Test
    void aPlanServesEveryValueThatARewriteTakesOutOfMemory() {
        int[] values = IntStream.range(1, 200_000).toArray();
        int[] left = new int[2];
        long[] sums = new long[2];
        for (int count : new int[] {1_000_000, -50, 3}) {
            Parallel.forEach(2, i -> {
                left[i] = count;
                long sum = 0;
                for (int value : values) {
                    if (left[i] > 0) {
                        sum += value;
                    }
                    left[i]--;
                }
                sums[i] = sum;
            });
            assertRanOnADevice();
            assertEquals(Arrays.stream(values).limit(Math.max(count, 0)).asLongStream().sum(), sums[1]);
        }
    }

    @Test
    void onlyReorderChangesTheOrderOfASum() {
        float[] values = floats(1_000_003, 3);
        float inOrder = 0;
        double exact = 0;
        for (float value : values) {
            inOrder += value;
            exact += value;
        }
        assertFalse(Kernlift.explain(() -> JavasOrder.sum(values)).contains("split reductions: applied"));
        assertEquals(inOrder, JavasOrder.sum(values));
        assertContains(Kernlift.explain(() -> AnyOrder.sum(values)), "split reductions: applied");
        float reordered = AnyOrder.sum(values);
        assertRanOnADevice();
        assertNotEquals(inOrder, reordered);
        assertEquals(exact, reordered, 1e-5 * exact);
        Parallel.batch(() -> assertEquals(reordered, AnyOrder.sum(values)));
    }

    @Test
    void aGpuSharesOutALongRowButKeepsPrintedLinesInOrder() {
        FakeDriver gpu = new FakeDriver(folder).platform("Acme").gpu("Sound");
        assertContains(new ChildJvm(folder).drivers(gpu).run(Rows.class).successfulOut(), "balanced rows: applied",
                "same true, 7 1007 2007 3007 4007 on GPU");
    }

    @Test
    void aGpuSharesOutAnInnerCall() {
        FakeDriver gpu = new FakeDriver(folder).platform("Acme").gpu("Sound");
        assertContains(new ChildJvm(folder).drivers(gpu).run(Search.class).successfulOut(), "balanced rows: applied",
                "found 1000 1000 on GPU");
    }
}
