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
    void getReplacesWhatJavaHasStoredEvenIfTheResultsRepeat() {
        class Sparse extends Kernel {
            private final int[] output = new int[4];

            @Override
            public void run() {
                if (getGlobalId() % 3 == 0) {
                    output[getGlobalId()] = 5;
                }
            }
        }

        Sparse kernel = new Sparse();
        kernel.setExplicit(true);
        for (int round = 0; round < 3; round++) {
            Arrays.fill(kernel.output, 0);
            OnDevice.execute(kernel, 4).get(kernel.output);
            assertArrayEquals(new int[] {5, 0, 0, 5}, kernel.output);
        }
    }

    @Test
    void anAtomicArrayTravelsAtEveryLaunch() {
        Part kernel = OnDevice.execute(new Part(new int[8], 0), 8);
        kernel.counts.addAndGet(1, 100);
        assertEquals(116, OnDevice.execute(kernel, 8).counts.get(1));
    }
}
