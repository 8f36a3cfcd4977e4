package dev.kernlift.batch;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.internal.settings.Settings;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Indices in an array that stays on the device need no checks, and a bad one still throws as in Java. */
@Timeout(120)
@SuppressWarnings("try")
class IndexArraysTest {
    private static final int N = 20_001;
    private static final int WIDTH = 5000;
    /** An unchecked load from so far away would crash a CPU device. */
    private static final int FAR = 1 << 30;
    private static final String APPLIED = "indices in arrays: applied";

    enum Mode { RESIDENT, BATCH, EXPLICIT }

    private final int[] indices = new Random(1).ints(N, 0, WIDTH).toArray();
    private final int[] table = IntStream.range(0, WIDTH).map(i -> 3 * i + 1).toArray();
    private final int[] out = new int[N];

    /** Either gathers or stores an index. */
    private static final class Gather extends Kernel {
        int[] indices;
        int[] table;
        int[] out;
        boolean onlyStores;
        int stored;

        @Override
        public void run() {
            if (onlyStores) {
                indices[getGlobalId()] = stored;
            } else {
                out[getGlobalId()] = table[indices[getGlobalId()]];
            }
        }
    }

    private static final class Lookup extends Kernel {
        int[] indices;
        int[] table;
        int[] out;

        @Override
        public void run() {
            out[getGlobalId()] = table[indices[getGlobalId()]];
        }
    }

    /** Keeps the indices on the device in one of the three ways. */
    private final class Keeper implements AutoCloseable {
        private final Mode mode;
        private final Resident kept;
        private final Lookup kernel = new Lookup();

        Keeper(Mode mode) {
            this.mode = mode;
            kept = mode == Mode.EXPLICIT ? null : Resident.of(indices);
            kernel.indices = indices;
            kernel.table = table;
            kernel.out = out;
            kernel.setExplicit(mode == Mode.EXPLICIT);
        }

        void gather() {
            if (mode == Mode.BATCH) {
                Parallel.batch(() -> lookUp(indices, table, out));
                return;
            }
            try {
                OnDevice.execute(kernel, N).get(out);
            } catch (AparapiKernelFailedException failed) {
                OnDevice.assertRanOnDevice(kernel);
                throw (RuntimeException) failed.getCause();
            }
        }

        void send() {
            if (kept != null) {
                kept.send(indices);
            } else {
                kernel.put(indices);
            }
        }

        String explain() {
            return Kernlift.explain(kernel, Range.create(N));
        }

        @Override
        public void close() {
            if (kept != null) {
                kept.close();
            }
        }
    }

    private final long fallbacks = Kernlift.statistics().fallbacks();

    @AfterEach
    void everyLaunchRanOnTheDevice() {
        System.clearProperty("kernlift.disable");
        Settings.reload();
        assertEquals(fallbacks, Kernlift.statistics().fallbacks());
    }

    private static void lookUp(int[] indices, int[] table, int[] out) {
        Parallel.forEach(N, i -> out[i] = table[indices[i]]);
    }

    private void assertGathers(Keeper keeper) {
        keeper.gather();
        assertArrayEquals(Arrays.stream(indices).map(index -> table[index]).toArray(), out);
    }

    private static void assertFailsAt(int index, Executable launch) {
        assertEquals("Index " + index + " out of bounds for length " + WIDTH,
                assertThrows(ArrayIndexOutOfBoundsException.class, launch).getMessage());
    }

    @ParameterizedTest
    @EnumSource
    void goodIndicesNeedNoChecksAndNewOnesNoBuild(Mode mode) {
        try (var keeper = new Keeper(mode)) {
            assertGathers(keeper);
            assertContains(keeper.explain(), APPLIED + ": the elements of indices lie between 0 and 4999");
            assertContains(keeper.explain(), "3 of 3 checks cannot fail");
            var before = Kernlift.statistics();
            for (int bound : new int[] {10, WIDTH, 1, 700}) {
                Arrays.setAll(indices, i -> i * 7 % bound);
                keeper.send();
                assertGathers(keeper);
            }
            assertEquals(before.builds(), Kernlift.statistics().builds());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBadIndexFromTheStart(Mode mode) {
        indices[N - 1] = FAR;
        try (var keeper = new Keeper(mode)) {
            assertFailsAt(FAR, keeper::gather);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBadIndexThatIsSentLater(Mode mode) {
        try (var keeper = new Keeper(mode)) {
            for (int bad : new int[] {FAR, WIDTH, -1, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
                assertGathers(keeper);
                int place = Math.floorMod(bad, N);
                indices[place] = bad;
                keeper.send();
                assertFailsAt(bad, keeper::gather);
                assertFailsAt(bad, keeper::gather);
                indices[place] = 0;
                keeper.send();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBadIndexThatIsNotSentIsNotSeen(Mode mode) {
        var keeper = new Keeper(mode);
        assertGathers(keeper);
        int[] expected = out.clone();
        indices[N / 2] = FAR;
        keeper.gather();
        assertArrayEquals(expected, out);
        if (mode != Mode.EXPLICIT) {
            assertContains(assertThrows(KernliftException.class, keeper::close).getMessage(), "never sent it");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESIDENT", "BATCH"})
    void aBadIndexThatAnotherKernelUploadedAndJavaHasSinceMended(Mode mode) {
        int[] read = indices;
        int[] copy = out;
        indices[N / 2] = FAR;
        var keeper = new Keeper(mode);
        Parallel.forEach(N, i -> copy[i] = read[i]);
        indices[N / 2] = 0;
        assertFailsAt(FAR, keeper::gather);
        assertThrows(KernliftException.class, keeper::close);
    }

    @Test
    void aBadIndexThatTheUploadingLaunchStores() {
        int[] written = indices;
        try (var keeper = new Keeper(Mode.RESIDENT)) {
            assertGathers(keeper);
            keeper.send();
            Parallel.forEach(1, i -> written[7] = FAR);
            assertFailsAt(FAR, keeper::gather);
        }
    }

    @Test
    void aBadIndexThatAnotherLaunchStores() {
        int[] written = indices;
        for (Mode mode : new Mode[] {Mode.RESIDENT, Mode.BATCH}) {
            written[7] = 0;
            try (var keeper = new Keeper(mode)) {
                assertGathers(keeper);
                Parallel.forEach(1, i -> written[7] = FAR);
                assertFailsAt(FAR, keeper::gather);
                keeper.kept.fetch(indices);
                assertLacks(keeper.explain(), APPLIED);
                assertFailsAt(FAR, keeper::gather);
            }
        }
    }

    @Test
    void aBadIndexThatTheSameBatchStores() {
        int[] written = indices;
        try (var kept = Resident.of(indices)) {
            assertFailsAt(FAR, () -> Parallel.batch(() -> {
                lookUp(written, table, out);
                Parallel.forEach(1, i -> written[7] = FAR);
                lookUp(written, table, out);
            }));
        }
    }

    @Test
    void resultsThatBecomeAnExplicitKernelsIndices() {
        Arrays.fill(table, FAR);
        try (var keeper = new Keeper(Mode.EXPLICIT)) {
            assertGathers(keeper);
            keeper.kernel.indices = out;
            keeper.kernel.out = indices;
            assertFailsAt(FAR, keeper::gather);
        }
    }

    @Test
    void indicesThatAKernelMayWriteKeepTheirChecks() {
        Gather kernel = new Gather();
        kernel.indices = indices;
        kernel.table = table;
        kernel.out = out;
        kernel.setExplicit(true);
        OnDevice.execute(kernel, N);
        kernel.onlyStores = true;
        kernel.stored = FAR;
        OnDevice.execute(kernel, 1);
        kernel.onlyStores = false;
        assertContains(OnDevice.fault(kernel, Range.create(N)).getMessage(), "Index " + FAR);
    }

    @Test
    void anotherThreadChangesAnIndexDuringTheUploads() {
        indices[N / 2] = 0;
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<Void> changes = CompletableFuture.runAsync(() -> {
            for (int turn = 0; !isOver.get(); turn++) {
                indices[N / 2] = (turn & 64) == 0 ? 0 : FAR;
            }
        });
        try (var keeper = new Keeper(Mode.EXPLICIT)) {
            for (int launch = 0; launch < 300; launch++) {
                keeper.send();
                try {
                    keeper.gather();
                    assertEquals(table[0], out[N / 2]);
                } catch (ArrayIndexOutOfBoundsException thrown) {
                    assertContains(thrown.getMessage(), "Index " + FAR);
                }
            }
        } finally {
            isOver.set(true);
            changes.join();
        }
    }

    @Test
    void anotherThreadWaitsToStoreAnIndexThatQueuedLaunchesRelyOn() {
        int[] written = indices;
        int[] values = table;
        int[] sums = out;
        try (var kept = Resident.of(indices)) {
            Runnable gathers = () -> {
                for (int step = 0; step < 100; step++) {
                    Parallel.forEach(N, i -> {
                        for (int k = 0; k < 64; k++) {
                            sums[i] += values[written[(i + k) % N]];
                        }
                    });
                }
            };
            Parallel.batch(gathers);
            Runnable store = () -> Parallel.forEach(N, i -> written[i] = FAR);
            for (int turn = 0; turn < 4; turn++) {
                kept.send(indices);
                long launches = Kernlift.statistics().launches();
                CompletableFuture<Void> batch = Parallel.batchAsync(gathers);
                while (!batch.isDone() && Kernlift.statistics().launches() < launches + 4) {
                    Thread.onSpinWait();
                }
                store.run();
                Throwable thrown = batch.handle((done, error) -> error == null ? null : error.getCause()).join();
                assertTrue(thrown == null || thrown instanceof ArrayIndexOutOfBoundsException, String.valueOf(thrown));
            }
            kept.discard(indices);
        }
    }

    @Test
    void arraysThatTravelAndLaunchesWithoutProofsHaveNoRanges() {
        try (var keeper = new Keeper(Mode.EXPLICIT)) {
            keeper.kernel.setExplicit(false);
            assertLacks(keeper.explain(), APPLIED);
            keeper.kernel.setExplicit(true);
            System.setProperty("kernlift.disable", "proofs");
            Settings.reload();
            assertLacks(keeper.explain(), APPLIED);
            assertGathers(keeper);
        }
    }

    @Test
    void aGatherThatCouldNotBeFusedIsOnceItsIndicesAreResident() {
        int[] places = indices;
        int[] values = table;
        int[] results = out;
        Runnable steps = () -> {
            Parallel.forEach(N, i -> results[i] = values[places[i]]);
            Parallel.forEach(N, i -> results[i] += i);
        };
        assertEquals(2, Traffic.of(steps).launches());
        try (var kept = Resident.of(indices)) {
            for (int turn = 0; turn < 4200; turn++) {
                Parallel.batch(steps);
            }
            assertEquals(1, Traffic.of(steps).launches());
        }
        assertArrayEquals(IntStream.range(0, N).map(i -> values[places[i]] + i).toArray(), out);
    }

    @Test
    void aSparseProductIsFusedWithWhatFollowsIt() {
        int rows = 4000;
        int[] starts = IntStream.rangeClosed(0, rows).map(row -> (int) ((long) row * row * N / rows / rows)).toArray();
        int[] columns = indices;
        int[] x = table;
        int[] y = new int[rows];
        Runnable product = () -> {
            Parallel.forEach(rows, row -> {
                int sum = 0;
                for (int k = starts[row]; k < starts[row + 1]; k++) {
                    sum += x[columns[k]];
                }
                y[row] = sum;
            });
            Parallel.forEach(rows, row -> y[row] += row);
        };
        int[] expected = IntStream.range(0, rows)
                .map(row -> row + Arrays.stream(columns, starts[row], starts[row + 1]).map(k -> x[k]).sum())
                .toArray();
        try (var kept = Resident.of(starts, columns)) {
            Parallel.forEach(rows, row -> y[row] = starts[row + 1] - starts[row]);
            assertEquals(1, Traffic.of(product).launches());
            assertArrayEquals(expected, y);
            starts[rows] = N + 1;
            kept.send(starts);
            assertEquals("Index " + N + " out of bounds for length " + N,
                    assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(product)).getMessage());
        }
    }
}
