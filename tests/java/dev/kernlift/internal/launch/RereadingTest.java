package dev.kernlift.internal.launch;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.Resident;
import dev.kernlift.testing.OnDevice;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A launch that is like the last one takes short cuts. Each of these changes something after a run of them. */
class RereadingTest {
    /** More than Kernlift waits for before it tries a short cut again. */
    private static final int RUN = 20;

    private static class Step {
        int of(int value) {
            return value + 1;
        }
    }

    private static final class Doubling extends Step {
        @Override
        int of(int value) {
            return 2 * value;
        }
    }

    private static final class Copier extends Kernel {
        int[] from = {1, 2};
        int[] to = new int[2];
        int factor = 10;
        Step step = new Step();

        @Override
        public void run() {
            int i = getGlobalId();
            to[i] = 0;
            to[i] += step.of(from[i]) * factor;
        }

        Copier once() {
            return OnDevice.execute(this, 2);
        }

        Copier often() {
            for (int i = 0; i < RUN; i++) {
                once();
            }
            return this;
        }
    }

    @Test
    void valuesAreReadAfresh() {
        Copier kernel = new Copier().often();
        kernel.factor = 100;
        kernel.from[1] = 5;
        assertArrayEquals(new int[] {200, 600}, kernel.once().to);
        kernel.often().step = new Doubling();
        assertArrayEquals(new int[] {200, 1000}, kernel.once().to);
    }

    @Test
    void otherArraysAreNoticed() {
        Copier kernel = new Copier().often();
        kernel.from = new int[] {3, 4};
        assertArrayEquals(new int[] {40, 50}, kernel.once().to);
        kernel.often().from = kernel.to;
        assertArrayEquals(new int[] {10, 10}, kernel.once().to);
        kernel.from = new int[2];
        kernel.often().from = new int[1];
        assertInstanceOf(ArrayIndexOutOfBoundsException.class,
                assertThrows(AparapiKernelFailedException.class, kernel::once).getCause());
        kernel.from = new int[2];
        kernel.often().from = null;
        assertInstanceOf(NullPointerException.class,
                assertThrows(AparapiKernelFailedException.class, kernel::once).getCause());
    }

    @Test
    void anotherKernelOrThreadMayTakeOver() {
        Copier first = new Copier();
        first.setExplicit(true);
        Copier second = new Copier();
        second.setExplicit(true);
        second.from = first.often().from;
        second.to = first.to;
        second.factor = 1;
        second.often().get(second.to);
        assertArrayEquals(new int[] {2, 3}, second.to);
        CompletableFuture.runAsync(first::once).join();
        first.get(first.to);
        assertArrayEquals(new int[] {20, 30}, first.to);
    }

    @Test
    void putsAndChangesOfModeTakeEffect() {
        Copier kernel = new Copier();
        kernel.setExplicit(true);
        kernel.often().from[0] = 7;
        kernel.once().get(kernel.to);
        assertArrayEquals(new int[] {20, 30}, kernel.to);
        kernel.put(kernel.from);
        kernel.once().get(kernel.to);
        assertArrayEquals(new int[] {80, 30}, kernel.to);
        kernel.often().dispose();
        kernel.from[0] = 8;
        assertArrayEquals(new int[] {90, 30}, kernel.once().to);
    }

    @Test
    void residenceBeginsAndEnds() {
        Copier kernel = new Copier().often();
        try (Resident kept = Resident.of(new int[2], kernel.to)) {
            kernel.factor = 1;
            assertArrayEquals(new int[] {20, 30}, kernel.often().to);
            kept.fetch();
            assertArrayEquals(new int[] {2, 3}, kernel.to);
        }
        kernel.factor = 2;
        assertArrayEquals(new int[] {4, 6}, kernel.once().to);
    }

    @Test
    void arraysThatStayOnTheDeviceAreExplainedWithoutSlices() {
        OnDevice.device().setSharedMemory(false);
        try {
            explainLargeArrays();
        } finally {
            OnDevice.device().setSharedMemory(true);
        }
    }

    private static void explainLargeArrays() {
        Copier kernel = new Copier();
        kernel.from = new int[1 << 23];
        kernel.to = new int[1 << 23];
        Range all = Range.create(kernel.to.length);
        assertTrue(Kernlift.explain(kernel, all).contains("Slices: applied"));
        try (Resident kept = Resident.of(kernel.from, kernel.to)) {
            kept.send();
            assertFalse(Kernlift.explain(kernel, all).contains("Slices: applied"));
        }
        kernel.setExplicit(true);
        assertFalse(Kernlift.explain(kernel, all).contains("Slices: applied"));
    }

    @Test
    void theArraysAreNotKeptAlive() {
        Copier kernel = new Copier().often();
        WeakReference<int[]> dropped = new WeakReference<>(kernel.from);
        kernel.from = new int[] {4, 5};
        System.gc();
        assertNull(dropped.get());
        assertArrayEquals(new int[] {50, 60}, kernel.once().to);
    }
}
