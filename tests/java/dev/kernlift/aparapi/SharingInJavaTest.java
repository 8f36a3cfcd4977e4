package dev.kernlift.aparapi;

import static dev.kernlift.aparapi.FieldsInJavaTest.onPool;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Work items in Java that share a lock or a private array, or wait for one another or for the host. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharingInJavaTest {
    private static int[] ids(int count) {
        return IntStream.range(0, count).toArray();
    }

    static final class Stack {
        @Kernel.PrivateMemorySpace(1)
        final int[] cells = new int[1];
    }

    static final class AcrossBarrier extends Kernel {
        @PrivateMemorySpace(1)
        static final int[] SCRATCH = new int[1];
        final Stack stack = new Stack();
        final int[] out = new int[64];

        @Override
        public void run() {
            SCRATCH[0] = 3 * getGlobalId();
            stack.cells[0] = 2 * getGlobalId();
            localBarrier();
            out[getGlobalId()] = SCRATCH[0] - stack.cells[0];
        }
    }

    @Test
    void privateArraysThatClonesShareKeepTheirContentsAcrossABarrier() {
        assertArrayEquals(ids(64), onPool(new AcrossBarrier(), Range.create(64, 8)).out);
    }

    static final class Yielding extends Kernel {
        @PrivateMemorySpace(1)
        static final int[] SCRATCH = new int[1];
        final int[] out = new int[500];

        @Override
        public void run() {
            SCRATCH[0] = getGlobalId();
            Thread.yield();
            out[getGlobalId()] = SCRATCH[0];
        }
    }

    @Test
    void launchesTakeTurnsWithAStaticPrivateArray() {
        IntStream.range(0, 8).parallel()
                .forEach(launch -> assertArrayEquals(ids(500), onPool(new Yielding(), Range.create(500)).out));
    }

    static final class Tiling extends Kernel {
        @Local
        static final int[] TILE = new int[4];
        final int[] out = new int[200];

        @Override
        public void run() {
            TILE[3 - getLocalId()] = getGlobalId() ^ 3;
            localBarrier();
            out[getGlobalId()] = TILE[getLocalId()];
        }
    }

    @Test
    void launchesTakeTurnsWithAStaticLocalArray() {
        IntStream.range(0, 8).parallel()
                .forEach(launch -> assertArrayEquals(ids(200), onPool(new Tiling(), Range.create(200, 4)).out));
    }

    @Test
    void synchronizingOnTheKernelExcludesTheOtherItems() {
        int[] totals = new int[2];
        onPool(new Kernel() {
            synchronized void add() {
                int before = totals[0];
                Thread.yield();
                totals[0] = before + 1;
            }

            @Override
            public void run() {
                localBarrier();
                add();
            }
        }, Range.create(256, 8));
        onPool(new Kernel() {
            @Override
            public void run() {
                synchronized (this) {
                    totals[1]++;
                }
            }
        }, Range.create(1 << 20));
        assertArrayEquals(new int[] {256, 1 << 20}, totals);
    }

    @Test
    void itemsOfAGroupMaySpinUntilAllHaveCome() {
        AtomicInteger[] arrived = {new AtomicInteger(), new AtomicInteger()};
        onPool(new Kernel() {
            boolean isComplete() {
                return atomicGet(arrived[getGroupId()]) == getLocalSize();
            }

            @Override
            public void run() {
                atomicInc(arrived[getGroupId()]);
                while (!isComplete()) {
                    Thread.yield();
                }
            }
        }, Range.create(32, 16));
        assertEquals(32, arrived[0].get() + arrived[1].get());
    }

    @Test
    void itemsMayBlockUntilTheirNeighboursCome() {
        Phaser all = new Phaser(101);
        onPool(new Kernel() {
            @Override
            public void run() {
                all.arriveAndAwaitAdvance();
            }
        }, Range.create(101, 1));
        assertEquals(1, all.getPhase());
    }

    @Test
    void anyNumberOfItemsMayWaitForALaterOneWithAnotherLocalId() {
        CountDownLatch last = new CountDownLatch(1);
        int[] out = new int[4000];
        onPool(new Kernel() {
            @Override
            public void run() {
                if (getGlobalId() == out.length - 1) {
                    last.countDown();
                }
                try {
                    if (getGlobalId() % 2 == 0) {
                        last.await();
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                out[getGlobalId()] += getGlobalId();
            }
        }, Range.create(out.length, 2));
        assertArrayEquals(ids(out.length), out);
    }

    @Test
    void anItemThatHasASlotMayWaitForALaterGroup() {
        AtomicInteger last = new AtomicInteger();
        int[] slots = new int[2];
        onPool(new Kernel() {
            @Override
            public void run() {
                int before = slots[getLocalId()];
                if (getGlobalId() == getGlobalSize() - 1) {
                    last.set(1);
                }
                if (getLocalId() == 0) {
                    while (last.get() == 0) {
                        Thread.yield();
                    }
                }
                slots[getLocalId()] = before + 1;
            }
        }, Range.create(1000, 2));
        assertArrayEquals(new int[] {500, 500}, slots);
    }

    @Test
    void aLoopThatRetriesOrIsBoundedGetsNoMoreThreads() {
        AtomicInteger most = new AtomicInteger();
        Set<String> threads = ConcurrentHashMap.newKeySet();
        onPool(new Kernel() {
            @Override
            public void run() {
                int seen;
                do {
                    seen = most.get();
                } while (seen < getGlobalId() && !most.compareAndSet(seen, getGlobalId()));
                for (int step = 0; step < 10 && most.get() >= 0; step++) {
                    threads.add(Thread.currentThread().getName());
                }
            }
        }, Range.create(100_000));
        assertEquals(99_999, most.get());
        assertFalse(threads.toString().contains("in-group"), threads.toString());
    }

    static final class UntilStopped extends Kernel {
        final CountDownLatch started = new CountDownLatch(1);
        final int[] out = new int[2];
        volatile boolean stop;
        int message;

        @Override
        public void run() {
            started.countDown();
            while (!stop) {
                Thread.onSpinWait();
            }
            out[getGlobalId()] = message;
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void itemsSeeTheHostSetAVolatileFieldThatTheyWaitFor(EXECUTION_MODE mode) throws InterruptedException {
        UntilStopped kernel = new UntilStopped();
        var launch = CompletableFuture.runAsync(() -> FieldsInJavaTest.run(kernel, mode, Range.create(2), 1));
        kernel.started.await();
        kernel.message = 7;
        kernel.stop = true;
        launch.join();
        assertArrayEquals(new int[] {7, 7}, kernel.out);
    }

    static final class Table {
        static final int[] IDS = new int[1 << 20];

        static {
            onPool(new Kernel() {
                @Override
                public void run() {
                    IDS[getGlobalId()] = getGlobalId();
                }
            }, Range.create(IDS.length));
        }
    }

    @Test
    void aStaticInitialiserMayLaunchAKernelThatUsesItsClass() {
        assertArrayEquals(ids(1 << 20), Table.IDS);
    }

    @Test
    void aLaunchEndsWhileAnotherHoldsEveryThreadOfThePool() throws InterruptedException {
        int processors = Runtime.getRuntime().availableProcessors();
        CountDownLatch held = new CountDownLatch(processors);
        CompletableFuture<Void> release = new CompletableFuture<>();
        Thread holder = new Thread(() -> onPool(new Kernel() {
            @Override
            public void run() {
                held.countDown();
                release.join();
            }
        }, Range.create(processors)));
        holder.start();
        held.await();
        try {
            int[] out = new int[100_000];
            onPool(new Kernel() {
                @Override
                public void run() {
                    out[getGlobalId()] = getGlobalId();
                }
            }, Range.create(out.length));
            assertArrayEquals(ids(out.length), out);
            assertTrue(holder.isAlive());
        } finally {
            release.complete(null);
            holder.join();
        }
    }
}
