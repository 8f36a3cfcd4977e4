package dev.kernlift.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pool's threads, on a machine with enough processors for them to wake each other. */
class HelpersTest {
    private static final int THREADS = 23;

    static final class Program {
        public static void main(String[] args) {
            for (int round = 0; round < 5; round++) {
                meet(() -> { });
                LockSupport.parkNanos(round * 2_000_000L);
            }
            // The second call starts while the first has every thread, and needs them all too.
            Phaser running = new Phaser(THREADS + 1);
            CompletableFuture<Void> second = new CompletableFuture<>();
            Thread first = new Thread(() -> meet(() -> {
                running.arrive();
                second.join();
            }));
            first.start();
            await(running);
            Phaser all = new Phaser(THREADS);
            Parallel.forEach(THREADS, i -> {
                second.complete(null);
                await(all);
            });
            AtomicInteger items = new AtomicInteger();
            IntStream.range(0, 200).parallel().forEach(call -> Parallel.forEach(call, i -> {
                LockSupport.parkNanos(i == 0 ? 100_000 : 0);
                items.incrementAndGet();
            }));
            System.out.print(items);
        }

        /** Ends only if all threads take part. The pause keeps the call from looking brief. */
        static void meet(Runnable then) {
            Phaser all = new Phaser(THREADS);
            Parallel.forEach(THREADS, i -> {
                await(all);
                LockSupport.parkNanos(1_000_000);
                then.run();
            });
        }

        static void await(Phaser all) {
            try {
                all.awaitAdvanceInterruptibly(all.arrive(), 30, TimeUnit.SECONDS);
            } catch (InterruptedException | TimeoutException e) {
                throw new AssertionError(all.getArrivedParties() + " threads came", e);
            }
        }
    }

    @Test
    void everyThreadJoinsWhetherNewAsleepOrBusyAndCallsMayOverlap(@TempDir Path folder) {
        assertEquals(String.valueOf(199 * 200 / 2), new ChildJvm(folder).option("-XX:ActiveProcessorCount=" + THREADS)
                .property("kernlift.device", "java").run(Program.class).successfulOut());
    }
}
