package dev.kernlift.sharing;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Atomics that launches share with each other and with plain Java. */
@ExtendWith(Sandbox.class)
class SharedAtomicsTest {
    private static final int ITEMS = 1000;
    private static final int LAUNCHES = 40;

    private static final class Tallies extends Kernel {
        final AtomicInteger count = new AtomicInteger();
        final AtomicLong total = new AtomicLong();
        final AtomicIntegerArray bins = new AtomicIntegerArray(4);
        final AtomicInteger highest = new AtomicInteger();
        final AtomicLong lowest = new AtomicLong();
        final AtomicInteger bits = new AtomicInteger();
        final int[] plain = new int[2];

        @Override
        public void run() {
            tally(getGlobalId());
            atomicAdd(plain, 0, 1);
            atomicMax(highest, getGlobalId());
            lowest.accumulateAndGet(-getGlobalId(), Math::min);
            atomicOr(bits, 1);
        }

        void tally(int i) {
            count.incrementAndGet();
            total.addAndGet(-(1L << 32));
            bins.incrementAndGet(i & 3);
        }
    }

    private static final class Tickets extends Kernel {
        final AtomicInteger next;
        final int[] taken = new int[ITEMS];
        final long[] noise = new long[1];
        final int steps;

        Tickets(AtomicInteger next, int steps) {
            this.next = next;
            this.steps = steps;
        }

        /** Its launches last long enough for another thread to have a turn, even on one core. */
        static Tickets slow(AtomicInteger next) {
            return new Tickets(next, 20_000_000);
        }

        @Override
        public void run() {
            taken[getGlobalId()] = next.getAndIncrement();
            if (getGlobalId() == 0) {
                long state = 1;
                for (int step = 0; step < steps; step++) {
                    state = state * 6364136223846793005L + (state >>> 7);
                }
                noise[0] = state;
            }
        }
    }

    private static final class Reader extends Kernel {
        final int[] data = new int[200_000];
        final AtomicIntegerArray ready = new AtomicIntegerArray(data.length);
        final int[] seen = new int[data.length];

        @Override
        public void run() {
            int i = getGlobalId();
            seen[i] = data[0] < 0 || ready.get(i) == 0 ? -1 : data[i];
        }
    }

    private static CompletableFuture<Void> inThreads(int threads, IntConsumer work) {
        return CompletableFuture.allOf(IntStream.range(0, threads)
                .mapToObj(n -> CompletableFuture.runAsync(() -> work.accept(n), task -> new Thread(task).start()))
                .toArray(CompletableFuture<?>[]::new));
    }

    @Test
    void updatesThatCommuteMergeWithTheHostsAndEachOthers() {
        Tallies first = new Tallies();
        CompletableFuture<Void> launches = inThreads(2, thread -> {
            Kernel kernel = first.clone();
            IntStream.range(0, LAUNCHES).forEach(launch -> OnDevice.execute(kernel, ITEMS));
        });
        int own = 0;
        for (; !launches.isDone(); own++) {
            first.tally(0);
            first.plain[1]++;
            first.highest.accumulateAndGet(ITEMS + own, Math::max);
            first.lowest.accumulateAndGet(-ITEMS - own, Math::min);
            first.bits.updateAndGet(bits -> bits ^ 2);
        }
        launches.join();
        int launched = 2 * LAUNCHES * ITEMS;
        assertEquals(launched + own, first.count.get());
        assertEquals(-((long) (launched + own) << 32), first.total.get());
        assertEquals(launched / 4 + own, first.bins.get(0));
        assertEquals(launched / 4, first.bins.get(3));
        assertArrayEquals(new int[] {launched, own}, first.plain);
        assertEquals(ITEMS + own - 1, first.highest.get());
        assertEquals(1 - ITEMS - own, first.lowest.get());
        assertEquals(own % 2 * 2 + 1, first.bits.get());
    }

    @Test
    void launchesThatDrawTicketsTakeTurns() {
        AtomicInteger next = new AtomicInteger();
        AtomicIntegerArray drawn = new AtomicIntegerArray(3 * LAUNCHES * ITEMS);
        inThreads(3, thread -> {
            Tickets kernel = new Tickets(next, 0);
            for (int launch = 0; launch < LAUNCHES; launch++) {
                IntStream.of(OnDevice.execute(kernel, ITEMS).taken).forEach(drawn::incrementAndGet);
            }
        }).join();
        assertEquals(drawn.length(), next.get());
        assertTrue(IntStream.range(0, drawn.length()).allMatch(ticket -> drawn.get(ticket) == 1));
    }

    @Test
    @FallsBack
    void aLaunchThatLosesItsTicketsToTheHostRunsInJavaAndSaysWhy() {
        AtomicInteger next = new AtomicInteger();
        Tickets kernel = Tickets.slow(next);
        StringBuilder records = new StringBuilder();
        AtomicInteger launched = new AtomicInteger();
        CompletableFuture<Void> launches = inThreads(1, thread -> {
            while (records.indexOf("KL310") < 0 && launched.get() < 100) {
                kernel.execute(ITEMS);
                launched.incrementAndGet();
                records.append(Kernlift.lastExecution(kernel).orElseThrow());
                assertEquals(ITEMS, IntStream.of(kernel.taken).distinct().count());
            }
        });
        int own = 0;
        for (; !launches.isDone(); own++) {
            next.incrementAndGet();
        }
        launches.join();
        assertEquals(launched.get() * ITEMS + own, next.get());
        assertContains(records.toString(), "KL310", "another thread changed next", "ran on the Java thread pool");
        OnDevice.execute(kernel, ITEMS);
    }

    @Test
    void aConflictCostsNoResultOfEarlierLaunches() {
        AtomicInteger next = new AtomicInteger();
        Tickets kernel = Tickets.slow(next);
        kernel.setExplicit(true);
        OnDevice.execute(kernel, ITEMS);
        CompletableFuture<Void> launches = inThreads(1, thread -> assertThrows(KernliftException.class, () -> {
            for (int launch = 0; launch < 100; launch++) {
                OnDevice.execute(kernel, 1);
            }
        }));
        while (!launches.isDone()) {
            next.incrementAndGet();
        }
        launches.join();
        kernel.get(kernel.taken);
        assertEquals(ITEMS, IntStream.of(kernel.taken).distinct().count());
    }

    @Test
    void anItemThatSeesAFlagSeesTheDataBeforeIt() {
        for (int round = 0; round < 20; round++) {
            Reader kernel = new Reader();
            CompletableFuture<Void> writer = inThreads(1, thread -> {
                for (int i = 0; i < kernel.data.length; i++) {
                    kernel.data[i] = 7;
                    kernel.ready.set(i, 1);
                }
            });
            OnDevice.execute(kernel, kernel.data.length);
            writer.join();
            assertTrue(IntStream.of(kernel.seen).allMatch(value -> value == 7 || value == -1));
        }
    }

    @Test
    void withNowhereElseToRunItThrowsAndLeavesNoTrace() {
        AtomicInteger next = new AtomicInteger();
        Tickets kernel = Tickets.slow(next);
        CompletableFuture<Void> launches = inThreads(1, thread -> {
            KernliftException thrown = assertThrows(KernliftException.class, () -> {
                for (int launch = 0; launch < 100; launch++) {
                    kernel.taken[0] = -1;
                    OnDevice.execute(kernel, ITEMS);
                }
            });
            assertContains(thrown.getMessage(), "KL310");
        });
        while (!launches.isDone()) {
            next.incrementAndGet();
        }
        launches.join();
        assertEquals(-1, kernel.taken[0]);
    }
}
