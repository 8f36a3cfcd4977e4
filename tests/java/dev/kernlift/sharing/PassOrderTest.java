package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each pass sees the volatile fields and atomics that another thread has changed before it starts. */
@ExtendWith(Sandbox.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PassOrderTest {
    private static final Range ONE = Range.create(1);

    private static final class Signals {
        volatile int number;
        volatile IntSupplier source = () -> 0;
        final AtomicIntegerArray numbers = new AtomicIntegerArray(2);
    }

    /** Counts all passes, and those in which the signal is still 0. */
    private abstract static class Watcher extends Kernel {
        final Signals signals = new Signals();
        final int[] counts = new int[2];
        final int[] lastPass = new int[1];

        abstract int signal();

        @Override
        public void run() {
            counts[0]++;
            counts[1] += signal() == 0 ? 1 : 0;
            lastPass[0] = getPassId();
        }

        void awaitPass(int pass) {
            while (getCurrentPass() < pass) {
                Thread.yield();
            }
        }

        /** Has another thread give the signal amid the passes. {@code execute} must bring the counts home. */
        void assertSees(Runnable signal, Runnable execute) {
            CompletableFuture<int[]> passesAround = CompletableFuture.supplyAsync(() -> {
                awaitPass(300);
                int before = getCurrentPass();
                signal.run();
                int after = getCurrentPass();
                awaitPass(after + 300);
                cancelMultiPass();
                return new int[] {before, after};
            });
            execute.run();
            int[] around = passesAround.join();
            assertEquals(lastPass[0] + 1, counts[0]);
            assertTrue(around[0] <= counts[1] && counts[1] <= around[1] + 1,
                    "given in passes " + around[0] + " to " + around[1] + ", and first seen in " + counts[1]);
        }

        void executeOnDevice() {
            OnDevice.execute(this, ONE, Integer.MAX_VALUE);
        }
    }

    private static final class OfNumber extends Watcher {
        @Override
        int signal() {
            return signals.number;
        }
    }

    private static final class OfSource extends Watcher {
        @Override
        int signal() {
            return signals.source.getAsInt();
        }
    }

    @Test
    void aFieldIsSeenAndTheNextExecuteStartsWithPassZero() {
        Watcher kernel = new OfNumber();
        for (int round = 0; round < 3; round++) {
            kernel.signals.number = 0;
            kernel.counts[0] = 0;
            kernel.counts[1] = 0;
            kernel.assertSees(() -> kernel.signals.number = 1, kernel::executeOnDevice);
        }
    }

    @Test
    void anAtomicInAnArrayIsSeen() {
        Watcher kernel = new Watcher() {
            @Override
            int signal() {
                return signals.numbers.get(1);
            }
        };
        kernel.assertSees(() -> kernel.signals.numbers.set(1, 1), kernel::executeOnDevice);
    }

    @Test
    void aReferenceIsSeenWhileTheArraysAreResident() {
        Watcher kernel = new OfSource();
        kernel.assertSees(() -> kernel.signals.source = () -> 1, () -> {
            Resident kept = Resident.of(kernel.counts, kernel.lastPass);
            kernel.executeOnDevice();
            kept.close();
        });
    }

    @Test
    @FallsBack
    void javaGoesOnWithThePassThatADeviceCannotRun() {
        Watcher kernel = new OfSource();
        kernel.execute(ONE);
        OnDevice.assertRanOnDevice(kernel);
        kernel.counts[0] = 0;
        kernel.counts[1] = 0;
        kernel.assertSees(() -> kernel.signals.source = () -> System.nanoTime() == 0 ? 2 : 1,
                () -> kernel.execute(ONE, Integer.MAX_VALUE));
        assertFalse(Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }
}
