package dev.kernlift.sharing;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** A launch keeps Java's order with the threads that change the volatile fields and atomics which it reads. */
@ExtendWith(Sandbox.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadOrderTest {
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);

    private static final class Slot {
        volatile boolean isReady;
        int[] row = new int[1];
    }

    private static final class Signals {
        volatile boolean stop;
        volatile long first;
        volatile long second;
        volatile int[] table = {1};
    }

    private static CompletableFuture<Void> after(long micros, Runnable action) {
        return CompletableFuture.runAsync(action, CompletableFuture.delayedExecutor(micros, TimeUnit.MICROSECONDS));
    }

    private static boolean ranOnDevice() {
        return Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl();
    }

    @Test
    void anItemThatSeesAFlagSeesTheReferenceBeforeIt() {
        for (int round = 0; round < 20; round++) {
            Slot[] slots = new Slot[5000];
            Arrays.setAll(slots, i -> new Slot());
            int[] seen = new int[slots.length];
            CompletableFuture<Void> writer = after(round == 0 ? 50_000 : 50L * round, () -> {
                slots[0].row = new int[] {7};
                slots[0].isReady = true;
            });
            Parallel.forEach(seen.length, i -> seen[i] = slots[i].isReady ? slots[i].row[0] : -1);
            writer.join();
            assertTrue(ranOnDevice());
            assertTrue(seen[0] == 7 || seen[0] == -1, "it saw " + seen[0]);
        }
    }

    @Test
    @FallsBack
    void twoFieldsAreSeenAsTheyWereAtOneMoment() {
        Signals signals = new Signals();
        long[] leads = new long[2];
        Runnable compare = () -> Parallel.forEach(1, i -> {
            long first = signals.first;
            long second = signals.second;
            leads[0] = first - second;
            leads[1] = second - signals.first;
        });
        CompletableFuture<Void> counter = after(0, () -> {
            while (!signals.stop) {
                signals.first++;
                signals.second++;
            }
        });
        try {
            for (int launch = 0; launch < 3000; launch++) {
                compare.run();
                assertTrue(leads[0] <= 1 && leads[1] <= 0, Arrays.toString(leads));
            }
        } finally {
            signals.stop = true;
        }
        counter.join();
        // After many refusals in a row, the last one stands for a moment.
        do {
            compare.run();
        } while (!ranOnDevice());
    }

    @Test
    void aReadAfterAnUpdateIsRefusedAndOneBeforeItRuns() {
        Signals signals = new Signals();
        AtomicBoolean isClosed = new AtomicBoolean();
        AtomicInteger users = new AtomicInteger();
        int[] used = new int[64];
        Kernel late = new Kernel() {
            @Override
            public void run() {
                users.incrementAndGet();
                used[getGlobalId()] = signals.stop || isClosed.get() ? 0 : 1;
            }
        };
        assertContains(OnDevice.refusal(late, Range.create(used.length)).toString(), "KL129",
                "may read signals.stop after", "may read isClosed after", "ThreadOrderTest.java");
        Kernel early = new Kernel() {
            @Override
            public void run() {
                used[getGlobalId()] = signals.stop || isClosed.get() ? 0 : 1;
                users.incrementAndGet();
            }
        };
        OnDevice.execute(early, used.length);
        assertContains(assertThrows(KernliftException.class, () -> early.execute(used.length, 2)).getMessage(),
                "KL129", "after an earlier pass");
        OnDevice.execute(early, used.length);
        assertEquals(2 * used.length, users.get());
    }

    @Test
    void theReadOfAnArraysReferenceAfterAnUpdateIsRefusedToo() {
        Signals signals = new Signals();
        AtomicInteger users = new AtomicInteger();
        int[] seen = new int[1];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                users.incrementAndGet();
                seen[0] = signals.table[0];
            }
        };
        assertContains(OnDevice.refusal(kernel, Range.create(1)).toString(), "KL129", "may read signals.table after");
    }

    @Test
    void anArraysAtomicsMayBeReadAfterAnUpdateWhetherOrNotTheyAreUsed() {
        AtomicInteger count = new AtomicInteger();
        AtomicInteger[] used = {new AtomicInteger(3), new AtomicInteger(4)};
        AtomicInteger[] unused = {new AtomicInteger(), new AtomicInteger()};
        int[] seen = new int[used.length];
        Parallel.forEach(seen.length, i -> {
            count.incrementAndGet();
            unused[i].get();
            seen[i] = used[i].get();
        });
        assertTrue(ranOnDevice());
        assertArrayEquals(new int[] {3, 4}, seen);
    }

    @Test
    void aThreadMayKeepChangingAnElementBesideThoseThatALaunchUses() {
        Signals signals = new Signals();
        int size = 10_000;
        AtomicIntegerArray counts = new AtomicIntegerArray(size + 1);
        AtomicIntegerArray weights = new AtomicIntegerArray(size + 1);
        int[] seen = new int[size];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                int id = getGlobalId();
                seen[id] = weights.get(id) + weights.get(size - 1 - id) + counts.getAndIncrement(id);
            }
        };
        CompletableFuture<Void> neighbour = after(0, () -> {
            while (!signals.stop) {
                counts.incrementAndGet(size);
                weights.incrementAndGet(size);
            }
        });
        try {
            for (int launch = 0; launch < 50; launch++) {
                OnDevice.execute(kernel, Range.create(size), 4);
            }
        } finally {
            signals.stop = true;
        }
        neighbour.join();
        assertTrue(Arrays.stream(seen).allMatch(count -> count == 199));
    }

    @Test
    void aRandomsSeedIsNoUpdateThatAThreadCouldLookFor() {
        Signals signals = new Signals();
        signals.first = 3;
        Random[] generators = {new Random(1), new Random(2)};
        long[] drawn = new long[generators.length];
        Parallel.forEach(drawn.length, i -> drawn[i] = generators[i].nextInt(1000) * signals.first);
        assertTrue(ranOnDevice());
        assertArrayEquals(new long[] {3L * new Random(1).nextInt(1000), 3L * new Random(2).nextInt(1000)}, drawn);
    }

    @Test
    void aFlagThatEachItemTestsCancelsALongLaunchWithoutATrace() {
        Signals signals = new Signals();
        long[] states = {7, 0};
        after(1_500_000, () -> signals.stop = true);
        Resident kept = Resident.of(states);
        Parallel.forEach(100_000_000, i -> {
            long state = i;
            for (int step = signals.stop ? 0 : 50_000; step > 0; step--) {
                state = state * 6364136223846793005L + (state >>> 7);
            }
            if (i == 0) {
                states[0]++;
            } else if (state == -42) {
                states[1] = i;
            }
        });
        kept.close();
        assertTrue(ranOnDevice());
        assertArrayEquals(new long[] {8, 0}, states);
    }

    @Test
    @FallsBack
    void anItemThatSeesAFlagSeesTheSizeBeforeIt() {
        Signals signals = new Signals();
        AtomicIntegerArray published = new AtomicIntegerArray(1);
        int[] size = new int[1];
        int[] data = new int[1 << 12];
        int[] seen = new int[2];
        Runnable look = () -> Parallel.forEach(1, i -> {
            seen[0] = published.get(0);
            seen[1] = size[0] + data[size[0] & data.length - 1];
        });
        look.run();
        assertTrue(ranOnDevice());
        CompletableFuture<Void> writer = after(0, () -> {
            for (int next = 1; !signals.stop; next++) {
                size[0] = next;
                published.set(0, next);
                LockSupport.parkNanos(1000);
            }
        });
        try {
            for (int launch = 0; launch < 3000; launch++) {
                look.run();
                assertTrue(seen[1] >= seen[0], Arrays.toString(seen));
            }
        } finally {
            signals.stop = true;
        }
        writer.join();
    }

    @Test
    void aLaunchInABatchSeesTheDataThatAFieldAnnounces() {
        Signals signals = new Signals();
        int[] data = {-1, 0};
        int[] starts = new int[1];
        int[] seen = new int[1];
        Runnable look = () -> Parallel.forEach(1, i -> seen[i] = data[starts[i] + (int) signals.first]);
        look.run();
        CompletableFuture<Void> writer = after(500_000, () -> {
            data[1] = 7;
            signals.first = 1;
        });
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        Parallel.batch(() -> {
            do {
                look.run();
            } while (System.nanoTime() < end);
        });
        writer.join();
        assertTrue(ranOnDevice());
        assertTrue(seen[0] == 7 || seen[0] == -1, "it saw " + seen[0]);
    }

    @Test
    void aLaunchInABatchSeesTheDataThatAPlainArrayAnnounces() {
        int[] data = {-1};
        int[] flags = new int[1];
        int[] seen = new int[2];
        Runnable copy = () -> Parallel.forEach(1, i -> seen[0] = data[i]);
        Runnable look = () -> Parallel.forEach(1, i -> seen[1] = (int) INTS.getVolatile(flags, i) == 0 ? 7 : data[i]);
        copy.run();
        look.run();
        CompletableFuture<Void> writer = after(500_000, () -> {
            data[0] = 7;
            INTS.setVolatile(flags, 0, 1);
        });
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        Parallel.batch(() -> {
            do {
                copy.run();
            } while (System.nanoTime() < end);
            look.run();
        });
        writer.join();
        assertTrue(ranOnDevice());
        assertEquals(7, seen[1]);
    }
}
