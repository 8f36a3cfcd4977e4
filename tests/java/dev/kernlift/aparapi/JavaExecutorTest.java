package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.JavaDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The thread pool and sequential execution. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JavaExecutorTest {
    private static <K extends Kernel> K onPool(K kernel, Range range) {
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.execute(range);
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
        return kernel;
    }

    private static int[] table(int size, IntUnaryOperator value) {
        return IntStream.range(0, size).map(value).toArray();
    }

    static Stream<Range> ranges() {
        return Stream.of(Range.create(0), Range.create(1), Range.create(7), Range.create(1009), Range.create(10, 4),
                Range.create(3, 1000), JavaDevice.THREAD_POOL.createRange(1001), Range.create2D(12, 4, 4, 2),
                Range.create2D(1, 131), Range.create2D(7, 5, 3, 2), Range.create2D(5, 0), Range.create3D(6, 4, 9),
                Range.create3D(5, 7, 3, 2, 3, 2));
    }

    static class Counter extends Kernel {
        final int[] visits;

        Counter(Range range) {
            visits = new int[range.getGlobalSize(0) * range.getGlobalSize(1) * range.getGlobalSize(2)];
        }

        @Override
        public void run() {
            int row = getGlobalId(2) * getGlobalSize(1) + getGlobalId(1);
            atomicAdd(visits, row * getGlobalSize(0) + getGlobalId(0), 1);
        }
    }

    static class GroupedCounter extends Counter {
        GroupedCounter(Range range) {
            super(range);
        }

        @Override
        public void run() {
            for (int d = 0; d < 4; d++) {
                assertEquals(getGlobalId(d), getGroupId(d) * getLocalSize(d) + getLocalId(d));
                assertTrue(getLocalId(d) < getLocalSize(d) && getGroupId(d) < getNumGroups(d));
            }
            super.run();
        }
    }

    static class MeetingCounter extends GroupedCounter {
        MeetingCounter(Range range) {
            super(range);
        }

        @Override
        public void run() {
            localBarrier();
            super.run();
        }
    }

    @ParameterizedTest
    @MethodSource("ranges")
    void everyItemRunsExactlyOnce(Range range) {
        for (Counter kernel : List.of(new Counter(range), new GroupedCounter(range), new MeetingCounter(range))) {
            assertArrayEquals(table(kernel.visits.length, i -> 1), onPool(kernel, range).visits, kernel.toString());
        }
    }

    @Test
    void eachKernelClassHasItsOwnLoop() {
        Set<Class<?>> loops = ConcurrentHashMap.newKeySet();
        class Caller extends Kernel {
            @Override
            public void run() {
                loops.add(StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass());
            }
        }
        for (Kernel kernel : List.of(new Caller(), new Caller(), new Caller() {})) {
            onPool(kernel, Range.create(4));
        }
        assertEquals(2, loops.size(), loops.toString());
    }

    static class Reversal extends Kernel {
        @Local
        final int[] tile = new int[16];
        final int[] out = new int[160];

        @Override
        public void run() {
            int place = getLocalId();
            tile[place] = getGlobalId();
            localBarrier();
            int opposite = tile[15 - place];
            globalBarrier();
            tile[place] = opposite;
            localGlobalBarrier();
            out[getGlobalId()] = 1000 * opposite + tile[15 - place];
        }
    }

    @Test
    void barriersOrderAGroupAndGroupsDoNotShareALocalArrayAtOnce() {
        assertArrayEquals(table(160, i -> 1000 * (i ^ 15) + i), onPool(new Reversal(), Range.create(160, 16)).out);
    }

    @Test
    void anItemThatHasReturnedDoesNotHoldUpTheBarrier() {
        int[] out = new int[32];
        onPool(new Kernel() {
            @Override
            public void run() {
                if (getLocalId() % 2 == 0) {
                    return;
                }
                localBarrier();
                out[getGlobalId()] = 1;
            }
        }, Range.create(32, 8));
        assertArrayEquals(table(32, i -> i % 2), out);
    }

    @Test
    void anExceptionEndsAGroupThatWaitsAtABarrier() {
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                if (getGlobalId(0) == 9 && getGlobalId(1) == 1) {
                    throw new ArithmeticException("mine");
                }
                localBarrier();
            }
        };
        Range range = Range.create2D(16, 2, 4, 2);
        var failed = assertThrows(AparapiKernelFailedException.class, () -> onPool(kernel, range));
        assertEquals("mine", assertInstanceOf(ArithmeticException.class, failed.getCause()).getMessage());
        assertTrue(failed.getMessage().startsWith("work item (9, 1) of "), failed.getMessage());
        assertFalse(kernel.isExecuting());
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void aFaultNamesItsItemAndEndsThePasses(EXECUTION_MODE mode) {
        AtomicInteger lastPass = new AtomicInteger();
        int[] data = new int[99];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                atomicMax(lastPass, getPassId());
                data[getGlobalId()]++;
            }
        };
        kernel.setExecutionMode(mode);
        var failed = assertThrows(AparapiKernelFailedException.class, () -> kernel.execute(100, 3));
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, failed.getCause());
        assertTrue(failed.getMessage().startsWith("work item 99 of "), failed.getMessage());
        assertEquals(0, lastPass.get());
        assertEquals(mode, kernel.getExecutionMode());
    }

    @Test
    void aGroupTooLargeForItsThreadsIsRefusedAtOnce() {
        Range range = Range.create(1 << 16, 1 << 16);
        MeetingCounter kernel = new MeetingCounter(range);
        var refused = assertThrows(IllegalArgumentException.class, () -> onPool(kernel, range));
        assertTrue(refused.getMessage().contains("8192"), refused.getMessage());
        assertEquals(0, Arrays.stream(kernel.visits).sum());
    }

    @Test
    void aBarrierThatThePoolCouldNotForeseeThrowsRatherThanLetItemsPass() {
        Consumer<Kernel> outsider = kernel -> kernel.getKernelState().awaitOnLocalBarrier();
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                outsider.accept(this);
            }
        };
        var failed = assertThrows(AparapiKernelFailedException.class, () -> onPool(kernel, Range.create(8, 4)));
        assertInstanceOf(IllegalStateException.class, failed.getCause());
    }

    @Test
    void oneLocalIdIsNeverOnTwoThreads() {
        int[] sums = new int[4];
        onPool(new Kernel() {
            @Override
            public void run() {
                sums[getLocalId()]++;
            }
        }, Range.create(2_000_000, 4));
        assertArrayEquals(table(4, i -> 500_000), sums);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 32})
    void quickItemsStayOnOneThreadUntilSomeTurnSlow(int firstSlow) {
        int[] runs = new int[64];
        int[] slowFrom = {runs.length};
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        AtomicInteger clones = new AtomicInteger();
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                runs[getGlobalId()]++;
                if (getGlobalId() >= slowFrom[0]) {
                    threads.add(Thread.currentThread());
                    LockSupport.parkNanos(threads.size() == 1 ? 10_000_000 : 0);
                }
            }

            @Override
            public Kernel clone() {
                clones.incrementAndGet();
                return super.clone();
            }
        };
        int launches = 0;
        for (int alone = 0; alone < 100; launches++) {
            assertTrue(launches < 1_000_000, "passes are still shared out");
            onPool(kernel, Range.create(runs.length));
            alone = clones.getAndSet(0) == 1 ? alone + 1 : alone;
        }
        slowFrom[0] = firstSlow;
        onPool(kernel, Range.create(runs.length));
        int total = launches + 1;
        assertArrayEquals(table(runs.length, i -> total), runs);
        assertEquals(Runtime.getRuntime().availableProcessors() > 1, threads.size() > 1);
    }

    static class Scratch extends Kernel {
        @PrivateMemorySpace(1)
        final int[] marked = new int[1];
        final int[] named_$private$1 = new int[1];
        final Set<int[]> seen = ConcurrentHashMap.newKeySet();

        @Override
        public void run() {
            seen.add(marked);
            seen.add(named_$private$1);
            localBarrier();
        }
    }

    @Test
    void eachThreadHasItsOwnPrivateArrays() {
        Scratch kernel = onPool(new Scratch(), Range.create(8, 4));
        assertEquals(8, kernel.seen.size());
        assertFalse(kernel.seen.contains(kernel.marked));
    }

    static class StaticScratch extends Kernel {
        @PrivateMemorySpace(1)
        static final int[] SCRATCH = new int[1];
        final Set<Thread> threads = ConcurrentHashMap.newKeySet();

        @Override
        public void run() {
            SCRATCH[0] = getGlobalId();
            threads.add(Thread.currentThread());
        }
    }

    @Test
    void aStaticPrivateArrayKeepsTheKernelOnOneThread() {
        assertEquals(Set.of(Thread.currentThread()), onPool(new StaticScratch(), Range.create(1 << 20)).threads);
    }

    static class Accumulator extends Kernel {
        final int[] out = new int[64];
        int direct = 1;
        long inHelper = 10;
        float inLambda = 100;
        int inInner = 1000;

        final class Inner {
            void add() {
                inInner++;
            }
        }

        void helper() {
            inHelper++;
        }

        @Override
        public void run() {
            direct++;
            helper();
            IntConsumer add = amount -> inLambda += amount;
            add.accept(1);
            new Inner().add();
            out[getGlobalId()] = (int) (direct + inHelper + inLambda + inInner);
        }
    }

    @Test
    void onThePoolEachItemStartsFromTheKernelsScalars() {
        Accumulator kernel = onPool(new Accumulator(), Range.create(64));
        assertArrayEquals(table(64, i -> 1115), kernel.out);
        assertEquals(1, kernel.direct);
    }

    @Test
    void inSequenceScalarsCarryOverButNeverReachTheKernel() {
        Accumulator kernel = new Accumulator();
        kernel.setExecutionMode(EXECUTION_MODE.SEQ);
        kernel.execute(64, 2);
        assertArrayEquals(table(64, i -> 1115 + 4 * (64 + i)), kernel.out);
        assertEquals(1, kernel.direct);
    }

    static class PerThread extends Kernel {
        final int[] out = new int[12];
        StringBuilder scratch = new StringBuilder();
        int count;

        @Override
        public Kernel clone() {
            PerThread copy = (PerThread) super.clone();
            copy.scratch = new StringBuilder();
            return copy;
        }

        @Override
        public void run() {
            scratch.append('x');
            localBarrier();
            out[getGlobalId()] = 10 * scratch.length() + ++count;
        }
    }

    @Test
    void anOverriddenCloneGivesEachThreadStateThatLasts() {
        PerThread kernel = onPool(new PerThread(), Range.create(12, 4));
        assertArrayEquals(table(12, i -> 11 * (i / 4 + 1)), kernel.out);
        assertEquals(0, kernel.scratch.length());
    }

    @Test
    void anObjectThatAnItemLeavesInAFieldLastsForItsThread() {
        Set<Object> made = ConcurrentHashMap.newKeySet();
        onPool(new Kernel() {
            Object scratch;

            @Override
            public void run() {
                scratch = scratch == null ? new Object() : scratch;
                made.add(scratch);
            }
        }, Range.create3D(4, 4, 1000));
        assertTrue(made.size() <= Runtime.getRuntime().availableProcessors(), made.size() + " objects");
    }

    @Test
    void executesNest() {
        AtomicInteger total = new AtomicInteger();
        onPool(new Kernel() {
            @Override
            public void run() {
                Range inner = Range.create(24, 4);
                Counter counter = getGlobalId() % 2 == 0 ? new Counter(inner) : new MeetingCounter(inner);
                atomicAdd(total, Arrays.stream(onPool(counter, inner).visits).sum());
            }
        }, Range.create(40));
        assertEquals(40 * 24, total.get());
    }

    @Test
    void workersAreDaemonsWithTheCallersClassLoaderAndAnInterruptIsKept() {
        Thread caller = Thread.currentThread();
        ClassLoader loader = caller.getContextClassLoader();
        AtomicInteger helpers = new AtomicInteger();
        caller.interrupt();
        onPool(new Kernel() {
            @Override
            public void run() {
                localBarrier();
                if (Thread.currentThread().isDaemon() && Thread.currentThread() != caller) {
                    assertSame(loader, Thread.currentThread().getContextClassLoader());
                    atomicInc(helpers);
                }
            }
        }, Range.create(4, 4));
        assertTrue(Thread.interrupted());
        assertEquals(3, helpers.get());
    }

    @Test
    void inSequenceTheLastDimensionIsInnermostAndOneCloneDoesAll() {
        List<String> order = new ArrayList<>();
        Set<Kernel> runners = ConcurrentHashMap.newKeySet();
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                localBarrier();
                runners.add(this);
                order.add("" + getPassId() + getGlobalId(0) + getGlobalId(1) + getGlobalId(2) + getLocalSize());
            }
        };
        kernel.setExecutionMode(EXECUTION_MODE.SEQ);
        kernel.execute(Range.create3D(2, 1, 2), 2);
        assertEquals(List.of("00001", "00011", "01001", "01011", "10001", "10011", "11001", "11011"), order);
        assertEquals(1, runners.size());
        assertNotSame(kernel, runners.iterator().next());
        assertThrows(IllegalStateException.class, () -> kernel.execute(Range.create(8, 4)));
    }

    @Test
    void runCanBeCalledByHandWithChosenIds() {
        Range range = Range.create2D(4, 2, 2, 2);
        Counter kernel = new GroupedCounter(range);
        Kernel.KernelState state = kernel.getKernelState();
        state.setRange(range);
        state.setGlobalIds(new int[] {3, 0, 0});
        state.setGlobalId(1, 1);
        kernel.run();
        assertArrayEquals(table(8, i -> i == 7 ? 1 : 0), kernel.visits);
        state.setLocalId(0, 5);
        state.setGroupId(1, 6);
        state.setPassId(2);
        assertEquals("pass 2, global ids [3, 1, 0], local ids [5, 1, 0], group ids [1, 6, 0]",
                kernel.clone().getKernelState().describe());
        assertSame(range, kernel.getKernelState().getRange());
    }
}
