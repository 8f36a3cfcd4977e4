package dev.kernlift.aparapi;

import static dev.kernlift.aparapi.FieldsInJavaTest.onPool;
import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.KernliftException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** In Java, what items and the host tell each other through a kernel's fields arrives in Java's order. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OrderInJavaTest {
    private static final int ROUNDS = 200;

    /** Announces each round's data by an atomic, and waits for the host to have read it. */
    static class Publisher extends Kernel {
        final AtomicInteger ready = new AtomicInteger();
        volatile int data;
        int plain;
        volatile int seen;

        @Override
        public void run() {
            if (getGlobalId() > 0) {
                return;
            }
            for (int round = 1; round <= ROUNDS; round++) {
                data = valueOf(round);
                plain = round;
                ready.set(round);
                while (seen != round) {
                    Thread.yield();
                }
            }
        }

        int valueOf(int round) {
            return round;
        }
    }

    static final class Counting extends Publisher {
        int count;

        @Override
        int valueOf(int round) {
            return ++count;
        }
    }

    private static void assertHostSeesEachRound(Publisher kernel, EXECUTION_MODE mode, int items) {
        var launch = CompletableFuture.runAsync(() -> FieldsInJavaTest.run(kernel, mode, Range.create(items), 1));
        int[] sums = new int[ROUNDS];
        for (int round = 1; round <= ROUNDS; round++) {
            while (kernel.ready.get() != round && !launch.isDone()) {
                Thread.yield();
            }
            sums[round - 1] = kernel.data + kernel.plain;
            kernel.seen = round;
        }
        launch.join();
        assertArrayEquals(IntStream.rangeClosed(1, ROUNDS).map(round -> 2 * round).toArray(), sums);
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void theHostSeesStoresBeforeTheAtomicThatAnnouncesThem(EXECUTION_MODE mode) {
        assertHostSeesEachRound(new Publisher(), mode, 64);
        Counting counting = new Counting();
        assertHostSeesEachRound(counting, mode, 64);
        assertEquals(0, counting.count);
    }

    @Test
    void itemsCountInAVolatileFieldUnderALock() {
        class Tally extends Kernel {
            private final Object lock = new Object();
            private volatile int total;

            @Override
            public void run() {
                synchronized (lock) {
                    total += getGlobalId();
                }
            }
        }

        assertEquals(9999 * 5000, onPool(new Tally(), Range.create(10_000)).total);
    }

    static class Ids extends Kernel {
        final int[] out = new int[12 * 6 * 4];
        volatile int scale = 1;

        int index() {
            return (getGlobalId(2) * 6 + getGlobalId(1)) * 12 + getGroupId() * getLocalSize() + getLocalId();
        }

        @Override
        public void run() {
            out[index()] += scale * getPassId() * index();
        }
    }

    @Test
    void itemsOnOneObjectHaveTheirOwnIds() {
        Ids kernel = FieldsInJavaTest.run(new Ids(), EXECUTION_MODE.JTP, Range.create3D(12, 6, 4, 3, 2, 2), 3);
        assertArrayEquals(IntStream.range(0, kernel.out.length).map(i -> 3 * i).toArray(), kernel.out);
        assertArrayEquals(new int[3], kernel.getKernelState().getGlobalIds());
    }

    @Test
    void anotherThreadMayAskForAnItemsIds() {
        Ids kernel = onPool(new Ids() {
            @Override
            public void run() {
                IntSupplier index = this::index;
                out[index()] = scale * CompletableFuture.supplyAsync(index::getAsInt).join();
            }
        }, Range.create3D(12, 6, 4));
        assertArrayEquals(IntStream.range(0, kernel.out.length).toArray(), kernel.out);
    }

    @Test
    void aFailureNamesItsItem() {
        String message = assertThrows(AparapiKernelFailedException.class,
                () -> onPool(new Ids(), Range.create(12 * 6 * 4 + 1, 1))).getMessage();
        assertTrue(message.contains("work item 288"), message);
    }

    @Test
    void variablesAndPrivateArraysStayEachItemsOwnAcrossABarrier() {
        class Keeping extends Kernel {
            @PrivateMemorySpace(1)
            private final int[] cell = new int[1];
            private final int[] out = new int[64];
            private int variable = 5;
            private volatile int count;

            @Override
            public void run() {
                variable += getGlobalId();
                cell[0] = getGlobalId();
                if (getLocalId() == 3) {
                    count++;
                }
                localBarrier();
                out[getGlobalId()] = variable + cell[0] + count;
                localBarrier();
            }
        }

        Keeping kernel = onPool(new Keeping(), Range.create(64, 8));
        assertArrayEquals(IntStream.range(0, 64).map(i -> 5 + 2 * i + i / 8 + 1).toArray(), kernel.out);
        assertArrayEquals(new int[] {5, 0, 8}, new int[] {kernel.variable, kernel.cell[0], kernel.count});
    }

    @Test
    void anItemMayCallASynchronizedMethodOfItsKernel() {
        class Putting extends Kernel {
            private final int[] out = new int[64];
            private volatile boolean stop;

            @Override
            public void run() {
                LockSupport.parkNanos(1_000_000);
                out[getGlobalId()] = stop ? 0 : 1;
                put(out);
            }
        }

        assertEquals(64, IntStream.of(onPool(new Putting(), Range.create(64)).out).sum());
    }

    @Test
    void itemsWithVariablesThatOnlyReadAFlagStayParallel() {
        class Stoppable extends Kernel {
            private final long[] threads = new long[256];
            private int variable;
            private volatile boolean stop;

            @Override
            public void run() {
                for (variable = 0; variable < 100_000 && !stop; variable++) {
                    threads[getGlobalId()] = System.identityHashCode(Thread.currentThread());
                }
            }
        }

        long threads = LongStream.of(onPool(new Stoppable(), Range.create(256)).threads).distinct().count();
        assertEquals(Runtime.getRuntime().availableProcessors() > 1, threads > 1);
    }

    @Test
    void theHostSeesAStoreOfWaitingItemsThatHaveVariables() {
        class Both extends Kernel {
            private final int[] out = new int[2];
            private int variable;
            private volatile boolean started;
            private volatile boolean released;

            @Override
            public void run() {
                variable += 1 + getGlobalId();
                started = true;
                while (!released) {
                    Thread.yield();
                }
                out[getGlobalId()] = variable;
            }
        }

        Both kernel = new Both();
        var launch = CompletableFuture.runAsync(() -> onPool(kernel, Range.create(2)));
        while (!kernel.started && !launch.isDone()) {
            Thread.yield();
        }
        kernel.released = true;
        launch.join();
        assertArrayEquals(new int[] {1, 2}, kernel.out);
    }

    /** Its items keep a variable in a field, and wait until the last of them has begun. */
    static class Meeting extends Kernel {
        final AtomicInteger begun = new AtomicInteger();
        final int[] out = new int[4];
        volatile int total = 7;
        int variable;

        @Override
        public void run() {
            variable += getGlobalId();
            begun.incrementAndGet();
            while (begun.get() < out.length) {
                Thread.yield();
            }
            out[getGlobalId()] = variable + total;
        }
    }

    @Test
    void itemsThatHaveVariablesMayWaitForEachOtherBesideAVolatileFieldThatStays() {
        assertArrayEquals(new int[] {7, 8, 9, 10}, onPool(new Meeting(), Range.create(4)).out);
    }

    @Test
    void theyFailWhereAnUpdateOfItCouldBeLost() {
        Meeting counting = new Meeting() {
            @Override
            public void run() {
                super.run();
                synchronized (out) {
                    total++;
                }
            }
        };
        assertContains(assertThrows(KernliftException.class, () -> onPool(counting, Range.create(4))).getMessage(),
                "KL457", "the volatile field total", "make variable a local variable");
    }

    @Test
    void theyMayAnswerEachOtherThroughTheirOnlySignal() {
        class Backwards extends Kernel {
            private final int[] out = new int[4];
            private volatile int turn = 3;
            private int variable;

            @Override
            public void run() {
                variable += getGlobalId();
                while (turn != variable) {
                    Thread.yield();
                }
                out[variable] = variable == 3 ? 1 : 2 * out[variable + 1];
                turn = variable - 1;
            }
        }
        assertArrayEquals(new int[] {8, 4, 2, 1}, onPool(new Backwards(), Range.create(4)).out);
    }
}
