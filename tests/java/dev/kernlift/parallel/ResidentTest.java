package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.aparapi.Kernel;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Arrays that stay on a healthy device. Java's own array shows whether they did. */
@ExtendWith(Sandbox.class)
@SuppressWarnings("try")
class ResidentTest {
    private final int[] values = new int[64];
    private final int[] other = new int[64];

    private static final class Doubling extends Kernel {
        final int[] numbers;

        Doubling(int[] numbers) {
            this.numbers = numbers;
        }

        @Override
        public void run() {
            numbers[getGlobalId()] *= 2;
        }
    }

    private static void add(int[] array, int amount) {
        Parallel.forEach(array.length, i -> array[i] += amount);
        Where.DEVICE.assertRanHere();
    }

    private static void add(int[][] matrix, int amount) {
        Parallel.forEach(matrix.length, row -> {
            for (int column = 0; column < matrix[row].length; column++) {
                matrix[row][column] += amount;
            }
        });
        Where.DEVICE.assertRanHere();
    }

    private static void addInJava(int[] array, int amount) {
        Parallel.forEach(array.length, i -> {
            synchronized (array) {
                array[i] += amount;
            }
        });
        Where.JAVA.assertRanHere();
    }

    private static void assertAll(int expected, int[] array) {
        assertArrayEquals(IntStream.range(0, array.length).map(i -> expected).toArray(), array);
    }

    @Test
    void sendingOneRowKeepsTheResultsOfTheOthers() {
        int[][] matrix = new int[3][8];
        try (var all = Resident.of((Object) matrix); var first = Resident.of((Object) matrix[0])) {
            add(matrix, 7);
            Arrays.fill(matrix[0], 1);
            first.send(matrix[0]);
        }
        assertAll(1, matrix[0]);
        assertAll(7, matrix[2]);
    }

    @Test
    void anExplicitKernelOnOneRowLeavesItsResultsToTheBlock() {
        int[][] matrix = new int[3][8];
        Doubling kernel = new Doubling(matrix[1]);
        kernel.setExplicit(true);
        try (var kept = Resident.of((Object) matrix)) {
            add(matrix, 3);
            OnDevice.execute(kernel, 8);
            add(matrix, 1);
        }
        assertAll(7, matrix[1]);
    }

    @Test
    void aCloseLosesNoLaunchOfAnotherThread() {
        int[] large = new int[1 << 22];
        for (int round = 0; round < 10; round++) {
            int[] counts = new int[64];
            Resident kept = Resident.of(counts, large);
            add(large, 1);
            add(counts, 1);
            CompletableFuture<Void> launches = CompletableFuture.runAsync(() -> {
                for (int i = 0; i < 200; i++) {
                    add(counts, 1);
                }
            });
            kept.close();
            launches.join();
            assertAll(201, counts);
        }
    }

    @Test
    @FallsBack
    void callsInsideAJavaFallbackStayOnTheirThread() {
        int rows = 64;
        int[] cells = new int[rows * 500];
        Parallel.forEach(rows, row -> {
            Parallel.forEach(500, column -> cells[column * rows + row]++);
            Where.JAVA.assertRanHere();
        });
        assertAll(1, cells);
    }

    @Test
    void kernelsAndLambdasShareOneCopyUntilTheClose() {
        try (var kept = Resident.of(values)) {
            add(values, 3);
            OnDevice.execute(new Doubling(values), 64);
            Parallel.forEach(64, i -> other[i] = ++values[i]);
            assertAll(0, values);
            assertAll(7, other);
        }
        assertAll(7, values);
        values[0] = 100;
        add(values, 1);
        assertEquals(101, values[0]);
    }

    @Test
    void fetchAndSendMoveTheArraysThatTheyName() {
        try (var kept = Resident.of(values, other)) {
            add(values, 1);
            add(other, 2);
            kept.fetch(values);
            assertAll(1, values);
            assertAll(0, other);
            add(values, 1);
            kept.fetch();
            assertAll(2, values);
            assertAll(2, other);
            Arrays.fill(values, 20);
            kept.send(values);
            add(values, 1);
            add(other, 1);
            kept.send(other);
        }
        assertAll(21, values);
        assertAll(2, other);
    }

    @Test
    void whatNoLaunchWroteIsNotOverwritten() {
        int[] large = new int[100_000];
        try (var kept = Resident.of(large, values)) {
            for (int round = 1; round <= 3; round++) {
                Parallel.forEach(50_000, i -> large[i + 5] += values[7] + 1);
                Arrays.fill(large, 0, 5, round);
                Arrays.fill(large, 50_005, large.length, round);
                values[8] = round;
                kept.fetch();
            }
        }
        assertAll(3, large);
    }

    @Test
    void aChangeBesideWhatWasUsedCountsOnceALaunchReadsIt() {
        Resident kept = Resident.of(values);
        Parallel.forEach(8, i -> values[i]++);
        values[8] = 5;
        kept.fetch();
        Parallel.forEach(1, i -> other[0] = values[8]);
        assertContains(assertThrows(KernliftException.class, kept::close).getMessage(), "KL312", "never sent it");
    }

    @Test
    void aChangeThatResultsReplaceIsNamedAlthoughNoLaunchReadsTheArray() {
        Resident kept = Resident.of(values);
        Parallel.forEach(16, i -> values[8 + i] = 1);
        Where.DEVICE.assertRanHere();
        values[9] = 5;
        assertContains(assertThrows(KernliftException.class, kept::close).getMessage(), "KL312", "have replaced");
    }

    @Test
    void javaMayChangeWhatLaunchesOnlyFillAndWhatLiesBetween() {
        try (var kept = Resident.of(values)) {
            for (int round = 0; round < 2; round++) {
                for (int first : new int[] {0, 56}) {
                    Parallel.forEach(8, i -> values[first + i] = 1);
                    Where.DEVICE.assertRanHere();
                }
                Arrays.fill(values, 8, 56, 1);
                kept.fetch();
                assertAll(1, values);
                Arrays.fill(values, 9);
            }
        }
        assertAll(9, values);
    }

    @Test
    void aBareSendRefusesToDropResults() {
        try (var kept = Resident.of(values, other)) {
            add(values, 1);
            Arrays.fill(other, 5);
            assertContains(assertThrows(KernliftException.class, kept::send).getMessage(), "KL313", "array", "send(");
            kept.fetch(values);
            kept.send();
            add(other, 1);
        }
        assertAll(1, values);
        assertAll(6, other);
    }

    @Test
    void aCloseBringsAllHomeAndThenNamesWhatWasNotSent() {
        int[] input = new int[100_000];
        int[] output = new int[input.length];
        Resident kept = Resident.of(input, output);
        for (int round = 0; round < 2; round++) {
            Parallel.forEach(input.length, i -> output[i] += input[i] + 1);
            Where.DEVICE.assertRanHere();
            input[77_777] = 5;
        }
        assertContains(assertThrows(KernliftException.class, kept::close).getMessage(), "KL312", "input", "send(");
        assertAll(2, output);
        assertEquals(5, input[77_777]);
        kept.close();
    }

    @Test
    void aDroppedBlockBringsItsResultsHomeAndEnds() throws InterruptedException {
        Resident kept = Resident.of(values);
        add(values, 3);
        Reference.reachabilityFence(kept);
        kept = null;
        for (int round = 0; round < 500 && values[63] == 0; round++) {
            System.gc();
            Thread.sleep(10);
        }
        add(values, 1);
        assertAll(4, values);
    }

    @Test
    void anInnerCloseFetchesAndTheLastFrees() {
        Resident outer = Resident.of(values, values);
        try (var inner = Resident.of(values, other)) {
            add(values, 1);
            add(other, 1);
        }
        add(values, 1);
        add(other, 1);
        assertAll(1, values);
        assertAll(2, other);
        Resident later = Resident.of(values);
        outer.close();
        outer.close();
        add(values, 1);
        assertAll(2, values);
        later.close();
        assertAll(3, values);
    }

    @Test
    void anExceptionLosesNothing() {
        assertThrows(ArithmeticException.class, () -> {
            try (var kept = Resident.of(values, other)) {
                add(values, 4);
                Parallel.forEach(1, i -> {
                    other[0] = values[0];
                    other[1] = 1 / other[1];
                });
            }
        });
        Where.DEVICE.assertRanHere();
        assertAll(4, values);
        assertEquals(4, other[0]);
    }

    @Test
    void aFallbackToJavaSeesAndLeavesTheNewestContents() {
        try (var kept = Resident.of(values)) {
            add(values, 1);
            addInJava(values, 10);
            add(values, 100);
            assertAll(11, values);
            Kernel kernel = new Doubling(values);
            kernel.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
            kernel.execute(64);
            add(values, 1000);
        }
        assertAll(1222, values);
    }

    @Test
    @FallsBack
    void aLaunchFromWithinAFallbackLeavesItsResultsInJava() {
        try (var kept = Resident.of(values)) {
            add(values, 1);
            Parallel.forEach(1, i -> {
                Thread.yield();
                OnDevice.execute(new Doubling(values), 64);
                values[0] *= 10;
                OnDevice.execute(new Doubling(values), 64);
            });
            Where.JAVA.assertRanHere();
            add(values, 1);
        }
        assertEquals(41, values[0]);
        assertEquals(5, values[1]);
    }

    @Test
    void otherThreadsUseTheSameCopyWhileAThirdFallsBack() {
        int[] apart = new int[4];
        Resident kept = Resident.of(values);
        add(values, 1);
        CompletableFuture.runAsync(() -> add(values, 1)).join();
        assertAll(0, values);
        CompletableFuture.runAsync(() -> addInJava(values, 1)).join();
        CompletableFuture.allOf(IntStream.range(0, 5).mapToObj(part -> CompletableFuture.runAsync(() -> {
            for (int repeat = 0; repeat < 100; repeat++) {
                if (part == 4) {
                    addInJava(apart, 1);
                } else {
                    Parallel.forEach(16, i -> values[16 * part + i]++);
                    Where.DEVICE.assertRanHere();
                }
            }
        }, task -> new Thread(task).start())).toArray(CompletableFuture<?>[]::new)).join();
        CompletableFuture.runAsync(kept::close).join();
        assertAll(103, values);
    }

    @Test
    void anExplicitKernelUsesTheSharedCopy() {
        Arrays.fill(values, 1);
        Kernel kernel = new Doubling(values);
        kernel.setExplicit(true);
        OnDevice.execute(kernel, 64);
        try (var kept = Resident.of(values)) {
            OnDevice.execute(kernel, 64);
            add(values, 1);
            kernel.get(values);
            assertAll(5, values);
            Arrays.fill(values, 7);
            kernel.put(values);
            OnDevice.execute(kernel, 64);
            kernel.dispose();
            add(values, 1);
        }
        assertAll(15, values);
    }

    @Test
    void aNestedArrayStaysAndAgreesWithItsRows() {
        int[][] matrix = {values, {}, new int[3], other};
        try (var kept = Resident.of((Object) matrix); var row = Resident.of(other)) {
            add(matrix, 1);
            add(matrix, 1);
            assertAll(0, values);
            row.fetch();
            assertAll(2, other);
            add(other, 10);
            add(matrix, 100);
            add(values, 1000);
            add(new int[][] {other, values}, 10_000);
            add(matrix, 100_000);
            assertAll(102, matrix[2]);
        }
        assertAll(111_102, values);
        assertAll(100_102, matrix[2]);
        assertAll(110_112, other);
        try (var kept = Resident.of((Object[]) matrix)) {
            add(matrix, 1);
            assertAll(111_102, values);
            kept.fetch((Object[]) matrix);
            assertAll(111_103, values);
        }
    }

    @Test
    void mistakesAreNamed() {
        assertThrows(NullPointerException.class, () -> Resident.of(values, null));
        add(values, 1);
        assertAll(1, values);
        Resident kept = Resident.of(new int[0], new int[0][], other);
        assertContains(assertThrows(IllegalArgumentException.class, () -> kept.fetch(values)).getMessage(), "int[]");
        kept.close();
        assertThrows(IllegalStateException.class, kept::send);
    }

    @Test
    @FallsBack
    void aForgottenResidentKeepsNoArrayAlive() {
        WeakReference<int[]> array = forget();
        System.gc();
        assertNull(array.get());
        addInJava(values, 1);
        assertAll(1, values);
    }

    private static WeakReference<int[]> forget() {
        int[] array = new int[64];
        Resident.of(array);
        add(array, 1);
        return new WeakReference<>(array);
    }
}
