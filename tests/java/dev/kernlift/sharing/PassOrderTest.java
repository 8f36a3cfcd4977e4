package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Later passes see the volatile fields and atomics that another thread changes amid an execute. */
@ExtendWith(Sandbox.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PassOrderTest {
    private static final Range ONE = Range.create(1);
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final int PASSES_WITH_SIGNAL = 200;

    private static final class Signals {
        volatile int number;
        volatile int[] array = {0};
        volatile IntSupplier source = () -> 0;
    }

    /** Counts all passes, and those that see the signal. It throws once those are enough. */
    private static final class Watcher extends Kernel {
        final IntSupplier signal;
        final int[] counts = new int[2];

        Watcher(IntSupplier signal) {
            this.signal = signal;
        }

        @Override
        public void run() {
            counts[0]++;
            if (signal.getAsInt() != 0 && ++counts[1] == PASSES_WITH_SIGNAL) {
                throw new IllegalStateException("pass " + getPassId());
            }
        }

        /** Has another thread give the signal amid the passes. {@code execute} must bring the counts home. */
        void assertSees(Runnable give, Runnable execute) {
            Arrays.fill(counts, 0);
            CompletableFuture<Void> giver = CompletableFuture.runAsync(() -> {
                while (getCurrentPass() < 300) {
                    Thread.yield();
                }
                give.run();
            });
            Throwable thrown = assertThrows(AparapiKernelFailedException.class, execute::run).getCause();
            giver.join();
            assertEquals("pass " + (counts[0] - 1), thrown.getMessage());
            assertEquals(PASSES_WITH_SIGNAL, counts[1]);
            assertTrue(counts[0] >= 300 + PASSES_WITH_SIGNAL, counts[0] + " passes");
        }

        void assertSeesOnDevice(Runnable give) {
            assertSees(give, () -> OnDevice.execute(this, ONE, Integer.MAX_VALUE));
            OnDevice.assertRanOnDevice(this);
        }
    }

    @Test
    void aFieldIsSeenAndTheNextExecuteStartsWithPassZero() {
        Signals signals = new Signals();
        Watcher kernel = new Watcher(() -> signals.number);
        for (int round = 0; round < 3; round++) {
            signals.number = 0;
            kernel.assertSeesOnDevice(() -> signals.number = 1);
        }
    }

    @Test
    void anotherArrayInAFieldIsSeen() {
        Signals signals = new Signals();
        new Watcher(() -> signals.array[0]).assertSeesOnDevice(() -> signals.array = new int[] {1});
    }

    @Test
    void anAtomicInAnArrayIsSeen() {
        AtomicIntegerArray numbers = new AtomicIntegerArray(2);
        new Watcher(() -> numbers.get(1)).assertSeesOnDevice(() -> numbers.set(1, 1));
    }

    @Test
    void anElementThatIsReadAsVolatileIsSeen() {
        int[] numbers = new int[2];
        new Watcher(() -> (int) INTS.getVolatile(numbers, 1)).assertSeesOnDevice(() -> INTS.setVolatile(numbers, 1, 1));
    }

    @Test
    void anAtomicIsSeenBesideOneThatTheKernelUpdates() {
        AtomicIntegerArray numbers = new AtomicIntegerArray(2);
        Watcher kernel = new Watcher(() -> {
            numbers.incrementAndGet(0);
            return numbers.get(1);
        });
        kernel.assertSeesOnDevice(() -> numbers.set(1, 1));
        assertEquals(kernel.counts[0], numbers.get(0));
    }

    @Test
    void aThreadThatSetsAFlagSeesTheUpdatesOfAllPassesThatMissedIt() {
        AtomicIntegerArray numbers = new AtomicIntegerArray(2);
        Watcher kernel = new Watcher(() -> {
            numbers.incrementAndGet(0);
            return numbers.get(1);
        });
        int[] seen = new int[1];
        int misses = 0;
        for (int round = 0; round < 9; round++) {
            numbers.set(0, 0);
            numbers.set(1, 0);
            kernel.assertSeesOnDevice(() -> {
                numbers.set(1, 1);
                seen[0] = numbers.get(0);
            });
            misses += seen[0] < kernel.counts[0] - PASSES_WITH_SIGNAL ? 1 : 0;
        }
        // A thread can still be missed if it acts just while results are being stored.
        assertTrue(misses < 5, misses + " misses");
    }

    @Test
    void passesThatMayBeTakenBackCanBeCancelled() {
        AtomicIntegerArray numbers = new AtomicIntegerArray(2);
        Watcher kernel = new Watcher(() -> numbers.getAndIncrement(0) < 0 ? 1 : numbers.get(1));
        CompletableFuture<Void> canceller = CompletableFuture.runAsync(() -> {
            while (numbers.get(0) < 300) {
                Thread.yield();
            }
            kernel.cancelMultiPass();
        });
        OnDevice.execute(kernel, ONE, Integer.MAX_VALUE);
        canceller.join();
        assertEquals(kernel.counts[0], numbers.get(0));
    }

    @Test
    void aFlagThatTheKernelMaySetTooIsSeen() {
        AtomicBoolean stop = new AtomicBoolean();
        int[] found = new int[1];
        new Watcher(() -> {
            if (found[0] != 0) {
                stop.set(true);
            }
            return stop.get() ? 1 : 0;
        }).assertSeesOnDevice(() -> stop.set(true));
    }

    @Test
    void aReferenceIsSeenWhileTheArraysAreResident() {
        Signals signals = new Signals();
        Watcher kernel = new Watcher(() -> signals.source.getAsInt());
        kernel.assertSees(() -> signals.source = () -> 1, () -> {
            Resident kept = Resident.of(kernel.counts);
            try (kept) {
                OnDevice.execute(kernel, ONE, Integer.MAX_VALUE);
            }
        });
        OnDevice.assertRanOnDevice(kernel);
    }

    @Test
    @FallsBack
    void javaGoesOnWithThePassThatADeviceCannotRun() {
        Signals signals = new Signals();
        Watcher kernel = new Watcher(() -> signals.source.getAsInt());
        kernel.execute(ONE);
        OnDevice.assertRanOnDevice(kernel);
        kernel.assertSees(() -> signals.source = () -> System.nanoTime() == 0 ? 2 : 1,
                () -> kernel.execute(ONE, Integer.MAX_VALUE));
        assertFalse(Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }
}
