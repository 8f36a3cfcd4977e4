package dev.kernlift.internal.launch;

import static dev.kernlift.internal.launch.Launches.device;
import static dev.kernlift.internal.launch.Launches.done;
import static dev.kernlift.internal.launch.Launches.expect;
import static dev.kernlift.internal.launch.Launches.over;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Explicit mode, which means the same whether or not the device shares the host's memory. */
class ResidencyTest {
    static class Hook {
        void call() {
        }
    }

    static final class Accumulator extends Kernel {
        int[] in = {1, 2};
        int[] out = {10, 20};
        int[][] rows;
        Hook hook = new Hook();

        @Override
        public void run() {
            int i = getGlobalId();
            out[i] += in[i];
            if (rows != null) {
                rows[0][i] += 100;
            }
            hook.call();
        }
    }

    private final Accumulator kernel = new Accumulator();
    private final DeviceBinding binding = new DeviceBinding(kernel);

    private void execute(boolean shared) {
        done(binding.run(device(), launch(shared)));
    }

    private static Launch launch(boolean shared) {
        return over(2).explicit(true).sharedMemory(shared);
    }

    private void assertFetches(int[] array, int... expected) {
        done(binding.get(array));
        assertArrayEquals(expected, array);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nothingTravelsWithoutPutOrGet(boolean shared) {
        execute(shared);
        kernel.in[0] = 1000;
        System.gc();
        execute(shared);
        assertArrayEquals(new int[] {10, 20}, kernel.out);
        assertFetches(kernel.out, 12, 24);
        kernel.out[0] = -1;
        assertFetches(kernel.out, -1, 24);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void putTakesTheContentsAtTheNextLaunch(boolean shared) {
        binding.put(kernel.in);
        execute(shared);
        binding.put(kernel.in);
        binding.put(kernel.out);
        kernel.in[0] = 5;
        assertFetches(kernel.in, 5, 2);
        execute(shared);
        assertFetches(kernel.out, 15, 22);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void arraysThatTheKernelDoesNotUseAreIgnored(boolean shared) {
        execute(shared);
        for (Object stranger : new Object[] {null, new long[2], new int[1][1], "text"}) {
            binding.put(stranger);
            done(binding.get(stranger));
        }
        assertFetches(new int[] {3, 4}, 3, 4);
        assertFetches(kernel.out, 11, 22);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resultsFollowTheirArrayFromFieldToField(boolean shared) {
        int[] first = kernel.in;
        int[] second = kernel.out;
        execute(shared);
        kernel.in = second;
        kernel.out = first;
        first[0] = 3;
        execute(shared);
        kernel.in = first;
        execute(shared);
        assertFetches(first, 28, 48);
        assertFetches(second, 11, 22);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anArrayThatReturnsToItsFieldIsUploadedAgain(boolean shared) {
        int[] first = kernel.in;
        execute(shared);
        kernel.in = new int[] {30, 30};
        execute(shared);
        first[0] = 500;
        kernel.in = first;
        execute(shared);
        assertFetches(kernel.out, 541, 54);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nestedArraysTravelAtEveryLaunch(boolean shared) {
        execute(shared);
        kernel.rows = new int[][] {{0, 0}};
        execute(shared);
        kernel.rows[0][1] = 7;
        execute(shared);
        assertArrayEquals(new int[] {200, 107}, kernel.rows[0]);

        kernel.rows[0] = kernel.out;
        execute(shared);
        assertFetches(kernel.out, 114, 128);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resultsComeHomeBeforeAnythingElseRuns(boolean shared) {
        execute(shared);
        done(binding.run(device(), launch(shared).explicit(false)));
        assertArrayEquals(new int[] {12, 24}, kernel.out);

        execute(shared);
        done(binding.bringHome());
        assertArrayEquals(new int[] {13, 26}, kernel.out);

        execute(shared);
        kernel.hook = new Hook() {
            @Override
            void call() {
                Thread.yield();
            }
        };
        expect(Outcome.Status.REFUSED, binding.run(device(), launch(shared)));
        assertArrayEquals(new int[] {14, 28}, kernel.out);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFaultLeavesEarlierResultsOnTheDevice(boolean shared) {
        execute(shared);
        kernel.in = new int[0];
        expect(Outcome.Status.THREW, binding.run(device(), launch(shared)));
        assertFetches(kernel.out, 11, 22);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closingDropsResultsAndAllowsAnotherStart(boolean shared) {
        execute(shared);
        binding.close();
        binding.close();
        assertFetches(kernel.out, 10, 20);
        execute(shared);
        done(binding.get(kernel.out));
        assertEquals(11, kernel.out[0]);
    }
}
