package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches beside other threads, and on threads of their own. */
@Timeout(120)
class ThreadsTest {
    private static final int N = 30_000;
    private static final int THREADS = 3;

    private static void inBatches(IntConsumer work) {
        long fallbacks = Kernlift.statistics().fallbacks();
        List<CompletableFuture<Void>> all =
                IntStream.range(0, THREADS).mapToObj(each -> Parallel.batchAsync(() -> work.accept(each))).toList();
        all.forEach(CompletableFuture::join);
        assertEquals(fallbacks, Kernlift.statistics().fallbacks());
    }

    private static void countInterleaved(int[] cells, int own) {
        for (int step = 0; step < 200; step++) {
            Parallel.forEach(N / THREADS, i -> cells[i * THREADS + own] += own + 1);
        }
    }

    private static void assertInterleaved(int[] cells) {
        assertEquals(0, IntStream.range(0, N).filter(i -> cells[i] != 200 * (i % THREADS + 1)).count());
    }

    @Test
    void batchesThatStoreToDifferentElementsKeepEachOthersStores() {
        int[] cells = new int[N];
        inBatches(own -> countInterleaved(cells, own));
        assertInterleaved(cells);
    }

    @Test
    @SuppressWarnings("try")
    void theyTakeTurnsOnAResidentArray() {
        int[] cells = new int[N];
        try (var kept = Resident.of(cells)) {
            inBatches(own -> countInterleaved(cells, own));
        }
        assertInterleaved(cells);
    }

    @Test
    void executesOfOneKernelObjectStayInOrder() {
        int[] cells = new int[N];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                cells[getGlobalId()]++;
            }
        };
        inBatches(own -> {
            for (int step = 0; step < 300; step++) {
                kernel.execute(N);
            }
        });
        assertEquals(List.of(300 * THREADS), Arrays.stream(cells).distinct().boxed().toList());
    }

    @Test
    void aFutureFailsWithWhatTheCodeThrows() {
        int[] cells = new int[4];
        CompletableFuture<Void> future = Parallel.batchAsync(() -> Parallel.forEach(5, i -> cells[i] = 1));
        assertInstanceOf(ArrayIndexOutOfBoundsException.class,
                assertThrows(CompletionException.class, future::join).getCause());
        assertFalse(future.cancel(true));
    }

    @Test
    void cancellingALoopLeavesWholeLaunches() throws InterruptedException {
        int[] cells = new int[N];
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch ended = new CountDownLatch(1);
        CompletableFuture<Void> future = Parallel.batchAsync(() -> {
            try {
                Parallel.forEach(N, i -> cells[i]++);
                started.countDown();
                while (true) {
                    Parallel.forEach(N, i -> cells[i]++);
                }
            } finally {
                ended.countDown();
            }
        });
        started.await();
        long launches = Kernlift.statistics().launches();
        while (Kernlift.statistics().launches() < launches + 10) {
            Thread.sleep(1);
        }
        assertTrue(future.cancel(false) && future.isCancelled());
        int[] atCancel = cells.clone();
        ended.await();
        assertTrue(Arrays.equals(atCancel, cells) && cells[0] > 10);
        assertEquals(1, Arrays.stream(cells).distinct().count());
    }

    private static int spin(int seed) {
        int value = seed;
        for (int turn = 0; turn < 300_000; turn++) {
            value = value * 1_664_525 + 1_013_904_223 ^ value >>> 7;
        }
        return value | 1;
    }

    /** The whole launch would take some minutes. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "java"})
    void cancellingStopsOneLongLaunch(String devices) throws InterruptedException {
        int[] cells = new int[1 << 24];
        long launches = Kernlift.statistics().launches();
        CompletableFuture<Void> future =
                Parallel.on(devices).batchAsync(() -> Parallel.forEach(cells.length, i -> cells[i] = spin(i)));
        while (Kernlift.statistics().launches() == launches) {
            Thread.sleep(10);
        }
        Thread.sleep(300);
        assertTrue(future.cancel(false));
        int[] done = IntStream.range(0, cells.length).filter(i -> cells[i] != 0).toArray();
        assertTrue(done.length < cells.length / 10, done.length + " items ran");
        assertTrue(Arrays.stream(done).limit(20).allMatch(i -> cells[i] == spin(i)));
    }
}
