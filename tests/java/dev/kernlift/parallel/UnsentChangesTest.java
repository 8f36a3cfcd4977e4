package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Atomics;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.ResidentArray;
import dev.kernlift.testing.FallsBack;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What becomes of a change that Java makes to a resident array, and does not send in time. */
@ExtendWith(Sandbox.class)
class UnsentChangesTest {
    private static final int SMALL = 2048;
    private static final int LARGE = 100_003;

    private static void addOne(int[] array) {
        Parallel.forEach(array.length, i -> array[i]++);
        Where.DEVICE.assertRanHere();
    }

    private static void accumulate(int[] from, int[] to) {
        Parallel.forEach(to.length, i -> to[i] += from[i]);
    }

    private static int[] filled(int length, int value) {
        return IntStream.range(0, length).map(i -> value).toArray();
    }

    /** Runs the code in a block, and waits until the collector has ended that. */
    private static void inDroppedBlock(Object array, Runnable code) throws InterruptedException {
        Resident kept = Resident.of(array);
        code.run();
        Reference.reachabilityFence(kept);
        kept = null;
        awaitDroppedBlocks();
    }

    private static void awaitDroppedBlocks() throws InterruptedException {
        for (int round = 0; round < 1000 && ResidentArray.isAnyKept(); round++) {
            System.gc();
            Thread.sleep(10);
        }
    }

    private static void assertMissed(int[] input, Consumer<Resident> code) {
        Resident kept = Resident.of(input);
        code.accept(kept);
        Where.DEVICE.assertRanHere();
        assertContains(assertThrows(KernliftException.class, kept::close).getMessage(), "KL312", "before any send");
    }

    @Test
    void aDroppedBlockKeepsJavasStoresAndBringsTheOtherResults() throws InterruptedException {
        for (int[] array : new int[][] {filled(SMALL, 4), new int[LARGE]}) {
            int[] expected = filled(array.length, array[0] + 2);
            expected[5] = expected[array.length - 1] = 10;
            inDroppedBlock(array, () -> {
                addOne(array);
                array[5] = array[array.length - 1] = 9;
            });
            addOne(array);
            assertArrayEquals(expected, array);
        }
    }

    @Test
    void aDroppedBlockBringsHomeElementsOfEverySize() throws InterruptedException {
        boolean[] flags = {false, true};
        byte[] bytes = {-1, 1};
        char[] chars = {'\uffff', 'a'};
        short[] shorts = {-1, 1};
        double[] doubles = {-0.0, Double.NaN};
        long[][] rows = {{-1}, {1, 2}};
        inDroppedBlock(new Object[] {flags, bytes, chars, shorts, doubles, rows}, () -> {
            Parallel.forEach(2, i -> {
                flags[i] ^= true;
                bytes[i] -= 2;
                chars[i]--;
                shorts[i] -= 2;
                doubles[i] = i;
                rows[i][i] -= 5;
            });
            Where.DEVICE.assertRanHere();
            assertEquals(-1, bytes[0]);
        });
        assertArrayEquals(new Object[] {new boolean[] {true, false}, new byte[] {-3, -1}, new char[] {'\ufffe', '`'},
            new short[] {-3, -1}, new double[] {0, 1}, new long[][] {{-6}, {1, -3}}},
                new Object[] {flags, bytes, chars, shorts, doubles, rows});
    }

    /** Stores -1 everywhere, a little in each 4 KB at a time, while the collector ends a block that has results. */
    private static void assertStoresSurviveTheEndOfABlock(IntBuffer cells) throws InterruptedException {
        int length = cells.capacity();
        Resident kept = Resident.of(cells);
        Parallel.forEach(length, i -> cells.put(i, i + 1));
        Where.DEVICE.assertRanHere();
        Reference.reachabilityFence(kept);
        kept = null;
        System.gc();
        for (int first = 1; first < 1024; first++) {
            for (int i = first; i < length; i += 1024) {
                cells.put(i, -1);
            }
        }
        awaitDroppedBlocks();
        assertEquals(0, IntStream.range(0, length).filter(i -> cells.get(i) != (i % 1024 == 0 ? i + 1 : -1)).count());
    }

    @Test
    void whatJavaStoresWhileADroppedBlockEndsStays() throws InterruptedException {
        for (int round = 0; round < 5; round++) {
            assertStoresSurviveTheEndOfABlock(IntBuffer.allocate(1 << 20));
            assertStoresSurviveTheEndOfABlock(
                    ByteBuffer.allocateDirect(4 << 20).order(ByteOrder.nativeOrder()).asIntBuffer());
        }
    }

    @Test
    void aLaunchThatMissesAChangeThrowsIfNobodyCanCloseTheBlock() throws InterruptedException {
        int[] input = filled(SMALL, 4);
        int[] sums = new int[SMALL];
        AtomicReference<Resident> kept = new AtomicReference<>(Resident.of(input));
        accumulate(input, sums);
        Arrays.fill(input, 5);
        kept.set(null);
        KernliftException thrown = assertThrows(KernliftException.class, () -> accumulate(input, sums));
        assertContains(thrown.getMessage(), "KL312", "never sent it", "until you close it");
        awaitDroppedBlocks();
        Arrays.fill(sums, 0);
        accumulate(input, sums);
        Where.DEVICE.assertRanHere();
        assertArrayEquals(filled(SMALL, 5), sums);
    }

    @Test
    @FallsBack
    void resultsThatCannotBeToldFromJavasStoresAreLeftOutAndTheNextUseThrows() throws InterruptedException {
        for (Consumer<int[]> use : Arrays.<Consumer<int[]>>asList(UnsentChangesTest::addOne,
                array -> Parallel.batch(() -> addOne(array)), array -> Resident.of(array).close(),
                array -> Parallel.on("java").forEach(array.length, i -> array[i]++),
                array -> Parallel.forEach(array.length, i -> array[i] += Thread.currentThread().getPriority()))) {
            int[] array = filled(LARGE, 4);
            inDroppedBlock(array, () -> {
                addOne(array);
                array[5] = 9;
            });
            KernliftException thrown = assertThrows(KernliftException.class, () -> use.accept(array));
            assertContains(thrown.getMessage(), "KL312", "dropped unclosed");
            assertEquals(1, thrown.lostArrays().size());
            int[] expected = filled(LARGE, 6);
            Arrays.fill(expected, 0, 1024, 5);
            expected[5] = 10;
            addOne(array);
            assertArrayEquals(expected, array);
        }
    }

    @Test
    void aDroppedBlockLeavesAnotherTheMergedContents() throws InterruptedException {
        int[] array = filled(SMALL, 4);
        Resident dropped = Resident.of(array);
        try (Resident kept = Resident.of(array)) {
            addOne(array);
            array[5] = 9;
            Reference.reachabilityFence(dropped);
            dropped = null;
            for (int round = 0; round < 1000 && array[SMALL - 1] == 4; round++) {
                System.gc();
                Thread.sleep(10);
            }
            assertTrue(BatchQueue.isResident(array));
            kept.send(array);
            addOne(array);
        }
        assertArrayEquals(new int[] {6, 10, 6}, Arrays.copyOfRange(array, 4, 7));
    }

    @Test
    void anyChangeOfASmallArrayIsNoticedThoughItIsSentLateOrChangedBack() {
        for (int index : new int[] {0, 1500, SMALL - 1}) {
            int[] input = filled(SMALL, 4);
            int[] sums = new int[SMALL];
            assertMissed(input, kept -> {
                accumulate(input, sums);
                input[index]++;
                accumulate(input, sums);
                kept.send(input);
            });
            assertMissed(input, kept -> {
                accumulate(input, sums);
                input[index]++;
                accumulate(input, sums);
                input[index]--;
            });
        }
    }

    @Test
    void aLargeArrayShowsAWholesaleChangeAtOnceAndAnyOtherInTime() {
        int[] input = filled(LARGE, 4);
        int[] sums = new int[LARGE];
        assertMissed(input, kept -> {
            accumulate(input, sums);
            Arrays.fill(input, 5);
            accumulate(input, sums);
            kept.send(input);
        });
        assertMissed(input, kept -> {
            accumulate(input, sums);
            input[77_777]++;
            for (int round = 0; round < 200; round++) {
                accumulate(input, sums);
            }
            kept.send(input);
        });
    }

    @Test
    void aBatchNoticesAChangeBeforeItAndOneInItsSerialCode() {
        int[] input = filled(SMALL, 4);
        int[] sums = new int[SMALL];
        assertMissed(input, kept -> {
            Parallel.batch(() -> accumulate(input, sums));
            input[7]++;
            Parallel.batch(() -> accumulate(input, sums));
            kept.send(input);
        });
        assertMissed(input, kept -> Parallel.batch(() -> {
            accumulate(input, sums);
            input[7]++;
            accumulate(input, sums);
            kept.send(input);
        }));
    }

    @Test
    void aChangeNeedNotBeSentUntilALaunchReadsIt() {
        for (int size : new int[] {SMALL, LARGE}) {
            int[] input = filled(size, 1);
            int[] places = {0, size - 1};
            int[] sums = new int[size / 2];
            try (Resident kept = Resident.of(input)) {
                accumulate(input, sums);
                for (int index = size / 2 + 1; index < size - 1; index += 2) {
                    input[index / 2 * 2 + 1] = 5;
                }
                input[size - 1] = 1;
                accumulate(input, sums);
                Parallel.forEach(sums.length, i -> sums[i] += input[2 * i]);
                Parallel.forEach(sums.length, i -> sums[i] += input[places[i % 2]]);
                Parallel.forEach(size, i -> {
                    if (i < places[1] / 2 + 1 && i < sums.length) {
                        sums[i] += input[i];
                    }
                });
                Where.DEVICE.assertRanHere();
                kept.send(input);
            }
            assertArrayEquals(filled(size / 2, 5), sums);
        }
    }

    @Test
    void javaMayChangeWhatALaunchFillsBeforeAnotherReadsIt() {
        for (int size : new int[] {SMALL, LARGE}) {
            int[] middle = new int[size];
            int[] sums = new int[size];
            try (Resident kept = Resident.of(middle)) {
                for (int round = 1; round <= 3; round++) {
                    Parallel.forEach(size, i -> middle[i] = 1);
                    accumulate(middle, sums);
                    Where.DEVICE.assertRanHere();
                    kept.fetch();
                    Arrays.fill(middle, 7 * round);
                }
            }
            assertArrayEquals(filled(size, 3), sums);
        }
    }

    @Test
    void anotherThreadsAtomicsAreNoUnsentChange() {
        int[] counts = new int[64];
        Resident kept = Resident.of(counts);
        CompletableFuture<Void> adder = CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 300; round++) {
                Atomics.add(counts, round % 64, 1);
                Thread.yield();
            }
        });
        for (int round = 0; round < 300; round++) {
            Parallel.forEach(64, i -> Atomics.add(counts, i, 1));
            Where.DEVICE.assertRanHere();
        }
        adder.join();
        kept.close();
        assertEquals(300 * 65, Arrays.stream(counts).sum());
    }
}
