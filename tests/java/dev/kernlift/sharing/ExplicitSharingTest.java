package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Explicit kernels that share arrays with each other and with Java. */
@ExtendWith(Sandbox.class)
class ExplicitSharingTest {
    private static final class Part extends Kernel {
        final int[] input = {7};
        final AtomicIntegerArray counts = new AtomicIntegerArray(2);
        final int[] output;
        int first;

        Part(int[] output, int first) {
            this.output = output;
            this.first = first;
            setExplicit(true);
        }

        @Override
        public void run() {
            output[first + getGlobalId()] = input[0];
            counts.incrementAndGet(1);
        }
    }

    /** Stores to every element whose index is {@code first} more than a multiple of {@code step}. */
    private static final class Column extends Kernel {
        final int[] cells;
        int first;
        int step = 2;
        int value;

        Column(int[] cells, int first, int value) {
            this.cells = cells;
            this.first = first;
            this.value = value;
            setExplicit(true);
        }

        @Override
        public void run() {
            cells[getGlobalId() * step + first] = value;
        }

        Column launch() {
            return OnDevice.execute(this, cells.length / step);
        }
    }

    @Test
    void kernelsThatWriteDifferentColumnsBothKeepTheirStores() {
        for (int length : new int[] {6, 5_000_000}) {
            int[] cells = new int[length];
            Column even = new Column(cells, 0, 0);
            Column odd = new Column(cells, 1, 0);
            for (int round = 1; round <= 3; round++) {
                even.value = round;
                odd.value = -round;
                even.launch();
                odd.launch();
                even.get(cells);
                odd.get(cells);
                int[] expected = new int[length];
                Arrays.setAll(expected, i -> i % 2 == 0 ? even.value : odd.value);
                assertArrayEquals(expected, cells);
            }
        }
    }

    @Test
    void javasStoreBetweenTheResultsStaysUntilAPutSendsIt() {
        int[] cells = new int[6];
        Column kernel = new Column(cells, 0, 1).launch();
        cells[3] = 9;
        kernel.get(cells);
        assertArrayEquals(new int[] {1, 0, 1, 9, 1, 0}, cells);
        kernel.value = 2;
        kernel.launch().put(cells).get(cells);
        assertArrayEquals(new int[] {1, 0, 1, 9, 1, 0}, cells);
        kernel.launch();
        cells[3] = 8;
        kernel.get(cells);
        assertArrayEquals(new int[] {2, 0, 2, 8, 2, 0}, cells);
    }

    @Test
    void theSameResultsArriveAgainAfterJavaHasClearedThemWithoutAPut() {
        for (int step : new int[] {1, 2}) {
            int[] cells = new int[4];
            Column kernel = new Column(cells, 0, 5);
            kernel.step = step;
            for (int round = 1; round <= 3; round++) {
                Arrays.fill(cells, -round);
                kernel.launch().get(cells);
                int between = step == 1 ? 5 : -round;
                assertArrayEquals(new int[] {5, between, 5, between}, cells);
            }
        }
    }

    @Test
    void filledAndPartlyWrittenSpansMayFollowOneAnother() {
        int[] cells = new int[6];
        Column kernel = new Column(cells, 0, 1);
        kernel.step = 1;
        kernel.launch().get(cells);
        kernel.value = 2;
        OnDevice.execute(kernel, 2);
        kernel.step = 2;
        kernel.value = 3;
        kernel.launch();
        cells[3] = 9;
        kernel.get(cells);
        assertArrayEquals(new int[] {3, 2, 3, 9, 3, 1}, cells);
    }

    @Test
    void aKernelThatReadsItsColumnGoesOnFromTheDevicesValues() {
        int[] cells = new int[4];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                cells[2 * getGlobalId()]++;
            }
        };
        kernel.setExplicit(true);
        for (int round = 1; round <= 3; round++) {
            OnDevice.execute(kernel, 2).get(cells);
            assertArrayEquals(new int[] {round, 10 - 10 * round, round, 10 - 10 * round}, cells);
            Arrays.fill(cells, -10 * round);
        }
    }

    @Test
    void getBringsOnlyTheSpansThatLaunchesWrote() {
        int[] output = new int[8];
        Part ends = OnDevice.execute(new Part(output, 0), 2);
        Part middle = OnDevice.execute(new Part(output, 3), 2);
        ends.first = 6;
        OnDevice.execute(ends, 2);
        output[2] = 1;
        ends.input[0] = 9;
        middle.get(output);
        ends.get(output).get(ends.input);
        assertArrayEquals(new int[] {7, 7, 1, 7, 7, 0, 7, 7}, output);
        assertEquals(9, ends.input[0]);
    }

    @Test
    void anAtomicArrayTravelsAtEveryLaunch() {
        Part kernel = OnDevice.execute(new Part(new int[8], 0), 8);
        kernel.counts.addAndGet(1, 100);
        assertEquals(116, OnDevice.execute(kernel, 8).counts.get(1));
    }
}
