package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Atomics;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Of a launch and a thread that each raise a flag and then look at the other's, at least one sees it raised. */
@ExtendWith(Sandbox.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LateReadsTest {
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final int LONG_WORK = 200_000_000;

    private static final class Fields {
        volatile int fromLaunch;
        volatile int fromThread;
    }

    /** Each side raises its flag, and gives what it then sees of the other's. */
    private record Sides(Launch launch, IntSupplier thread) {
    }

    private interface Launch {
        void run(int steps, long[] seen);
    }

    private static long work(int steps) {
        long state = 1;
        for (int step = 0; step < steps; step++) {
            state = state * 6364136223846793005L + (state >>> 7);
        }
        return state;
    }

    private static void assertRanOnDevice() {
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    /** The thread acts while the launch is running. */
    private static void assertOneSeesTheOther(Supplier<Sides> fresh) {
        for (int round = 0; round < 2; round++) {
            fresh.get().launch().run(1, new long[2]);
        }
        Sides sides = fresh.get();
        long[] seen = new long[2];
        CompletableFuture<Integer> thread = CompletableFuture.supplyAsync(sides.thread()::getAsInt,
                CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS));
        sides.launch().run(LONG_WORK, seen);
        assertRanOnDevice();
        assertTrue(seen[0] + thread.join() > 0, "both missed the other's flag");
    }

    @Test
    void anElementOfAnAtomicArrayThatOnlyTheThreadWrites() {
        assertOneSeesTheOther(() -> {
            AtomicInteger fromLaunch = new AtomicInteger();
            AtomicIntegerArray fromThread = new AtomicIntegerArray(1);
            return new Sides((steps, seen) -> Parallel.forEach(1, i -> {
                fromLaunch.incrementAndGet();
                seen[0] = fromThread.get(i);
                seen[1] = work(steps);
            }), () -> fromThread.incrementAndGet(0) * fromLaunch.get());
        });
    }

    @Test
    void anElementBesideTheOneThatTheLaunchUpdates() {
        assertOneSeesTheOther(() -> {
            AtomicIntegerArray flags = new AtomicIntegerArray(2);
            return new Sides((steps, seen) -> Parallel.forEach(1, i -> {
                flags.incrementAndGet(0);
                seen[0] = flags.get(1);
                seen[1] = work(steps);
            }), () -> flags.incrementAndGet(1) * flags.get(0));
        });
    }

    @Test
    void aCompareAndSetThatChangesNothing() {
        assertOneSeesTheOther(() -> {
            int[] flags = new int[2];
            return new Sides((steps, seen) -> Parallel.forEach(1, i -> {
                Atomics.add(flags, 0, 1);
                seen[0] = Atomics.compareAndSet(flags, 1, 1, 2) ? 1 : 0;
                seen[1] = work(steps);
            }), () -> Atomics.add(flags, 1, 1) + Atomics.add(flags, 0, 0));
        });
    }

    @Test
    void aFieldThatTheKernelMayWriteToo() {
        assertOneSeesTheOther(() -> {
            Fields flags = new Fields();
            return new Sides((steps, seen) -> Parallel.forEach(1, i -> {
                flags.fromLaunch = 1;
                seen[0] = flags.fromThread;
                seen[1] = work(steps);
                if (seen[1] == 0) {
                    flags.fromThread = 2;
                }
            }), () -> {
                flags.fromThread = 1;
                return flags.fromLaunch;
            });
        });
    }

    @Test
    void aFieldThatAnItemReadsOnceItHasSeenAnothersUpdate() {
        assertOneSeesTheOther(() -> {
            AtomicInteger fromLaunch = new AtomicInteger();
            Fields flags = new Fields();
            return new Sides((steps, seen) -> Parallel.forEach(2, i -> {
                if (i == 0) {
                    fromLaunch.incrementAndGet();
                } else {
                    seen[1] = work(steps);
                    seen[0] = fromLaunch.get() == 0 ? 1 : flags.fromThread;
                }
            }), () -> {
                flags.fromThread = 1;
                return fromLaunch.get();
            });
        });
    }

    @Test
    void theTryThatMissedTheFlagLeavesNoTrace() {
        int[] counts = new int[1];
        AtomicInteger fromLaunch = new AtomicInteger();
        int[] fromThread = new int[1];
        Resident kept = Resident.of(counts);
        int[] launches = new int[1];
        assertOneSeesTheOther(() -> {
            launches[0]++;
            int before = fromLaunch.get();
            return new Sides((steps, seen) -> Parallel.forEach(1, i -> {
                counts[0]++;
                fromLaunch.incrementAndGet();
                seen[0] = (int) INTS.getVolatile(fromThread, i);
                seen[1] = work(steps);
            }), () -> (int) INTS.getAndAdd(fromThread, 0, 1) + fromLaunch.get() - before);
        });
        kept.close();
        assertEquals(launches[0], counts[0]);
        assertEquals(launches[0], fromLaunch.get());
    }

    @Test
    void aThreadMayKeepChangingWhatIsReadEarlyOrOnlyMerged() {
        AtomicIntegerArray clock = new AtomicIntegerArray(1);
        AtomicIntegerArray stats = new AtomicIntegerArray(new int[] {0, 5});
        Fields stop = new Fields();
        long[] seen = new long[3];
        CompletableFuture<Integer> thread = CompletableFuture.supplyAsync(() -> {
            while (stop.fromThread == 0) {
                clock.incrementAndGet(0);
                stats.incrementAndGet(0);
            }
            return clock.get(0);
        });
        try {
            for (int launch = 0; launch < 20; launch++) {
                Parallel.forEach(1, i -> {
                    stats.incrementAndGet(0);
                    seen[0] = stats.get(1);
                    seen[1] = work(1_000_000);
                });
                assertRanOnDevice();
                Parallel.forEach(1, i -> {
                    seen[2] = clock.get(i) + work(1_000_000);
                    stats.incrementAndGet(0);
                    stats.incrementAndGet(0);
                });
                assertRanOnDevice();
            }
        } finally {
            stop.fromThread = 1;
        }
        assertEquals(thread.join() + 60, stats.get(0));
        assertEquals(5, seen[0]);
    }
}
