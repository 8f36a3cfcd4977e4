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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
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
    private static final int SHORT_WORK = 1_000_000;
    private static final int LAUNCHES = 20;

    private static final class Fields {
        volatile int fromLaunch;
        volatile int fromThread;
        volatile int[] counts = new int[2];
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

    /** Makes many launches while a thread makes one change over and over. Gives how often it did. */
    private static int assertUndisturbed(Runnable change, IntConsumer body) {
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Integer> thread = CompletableFuture.supplyAsync(() -> {
            int changes = 0;
            for (; !stop.get(); changes++) {
                change.run();
            }
            return changes;
        });
        try {
            for (int launch = 0; launch < LAUNCHES; launch++) {
                Parallel.forEach(1, body::accept);
                assertRanOnDevice();
            }
        } finally {
            stop.set(true);
        }
        return thread.join();
    }

    @Test
    void aThreadMayKeepMergingIntoAnElementAmidThoseThatAreRead() {
        AtomicIntegerArray numbers = new AtomicIntegerArray(new int[] {2, 0, 5});
        long[] seen = new long[2];
        int changes = assertUndisturbed(() -> numbers.incrementAndGet(1), i -> {
            numbers.incrementAndGet(1);
            seen[0] = numbers.get(0) + numbers.get(2);
            seen[1] = work(SHORT_WORK);
        });
        assertEquals(changes + LAUNCHES, numbers.get(1));
        assertEquals(7, seen[0]);
    }

    @Test
    void aThreadMayKeepChangingAnElementThatIsReadEarly() {
        AtomicIntegerArray numbers = new AtomicIntegerArray(3);
        long[] seen = new long[1];
        assertUndisturbed(() -> numbers.incrementAndGet(2), i -> {
            seen[0] = numbers.get(2) + work(SHORT_WORK);
            numbers.addAndGet(0, -2);
            numbers.addAndGet(1, 3);
        });
        assertEquals(3 * LAUNCHES, numbers.get(1));
    }

    @Test
    void updatesOfAnArrayInAVolatileFieldAreNoLateReadsOfThatField() {
        Fields fields = new Fields();
        long[] seen = new long[1];
        assertUndisturbed(() -> fields.fromThread++, i -> {
            int[] counts = fields.counts;
            seen[0] = fields.fromThread + work(SHORT_WORK);
            seen[0] += Atomics.add(counts, 0, -2) + Atomics.add(counts, 1, 3);
        });
        assertEquals(3 * LAUNCHES, fields.counts[1]);
    }
}
