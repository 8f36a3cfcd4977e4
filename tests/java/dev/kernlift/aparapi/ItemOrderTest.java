package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The thread pool goes through a range as the kernel goes through its array, whichever way that is. */
class ItemOrderTest {
    private static final int[][] SIZES = {{37, 29, 23}, {1, 300, 40}, {300, 1, 40}, {40, 300, 1}, {1, 1, 9000}};

    abstract static class Walk extends Kernel {
        final AtomicInteger steps = new AtomicInteger();
        final ThreadLocal<int[]> last = ThreadLocal.withInitial(() -> new int[1]);
        int[] visits;
        int[] failAt;

        abstract int place(int x, int y, int z);

        int nest(int outer, int middle, int middleDimension, int inner, int innerDimension) {
            return (outer * getGlobalSize(middleDimension) + middle) * getGlobalSize(innerDimension) + inner;
        }

        @Override
        public void run() {
            int place = place(getGlobalId(), getGlobalId(1), getGlobalId(2));
            visits[place]++;
            if (place == last.get()[0] + 1) {
                steps.incrementAndGet();
            }
            last.get()[0] = place;
            if (Arrays.equals(failAt, getKernelState().getGlobalIds())) {
                throw new ArithmeticException();
            }
        }
    }

    static Stream<Walk> walks() {
        return Stream.of(new Walk() {
            @Override
            int place(int x, int y, int z) {
                return nest(z, y, 1, x, 0);
            }
        }, new Walk() {
            @Override
            int place(int x, int y, int z) {
                return nest(y, z, 2, x, 0);
            }
        }, new Walk() {
            @Override
            int place(int x, int y, int z) {
                return nest(z, x, 0, y, 1);
            }
        }, new Walk() {
            @Override
            int place(int x, int y, int z) {
                return nest(x, z, 2, y, 1);
            }
        }, new Walk() {
            @Override
            int place(int x, int y, int z) {
                return nest(y, x, 0, z, 2);
            }
        }, new Walk() {
            @Override
            int place(int x, int y, int z) {
                return nest(x, y, 1, z, 2);
            }
        });
    }

    @ParameterizedTest
    @MethodSource("walks")
    void everyItemRunsOnceAndNearlyAllAfterTheirNeighbour(Walk kernel) {
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        for (int[] size : SIZES) {
            int items = size[0] * size[1] * size[2];
            kernel.visits = new int[items];
            kernel.steps.set(0);
            kernel.execute(Range.create3D(size[0], size[1], size[2]));
            assertArrayEquals(IntStream.range(0, items).map(i -> 1).toArray(), kernel.visits);
            int runs = 8 * Runtime.getRuntime().availableProcessors();
            assertTrue(kernel.steps.get() >= items - runs, kernel.steps + " steps in " + Arrays.toString(size));
        }
    }

    @ParameterizedTest
    @MethodSource("walks")
    void aFaultNamesItsItem(Walk kernel) {
        kernel.visits = new int[37 * 29 * 23];
        kernel.failAt = new int[] {31, 5, 17};
        for (EXECUTION_MODE mode : new EXECUTION_MODE[] {EXECUTION_MODE.JTP, EXECUTION_MODE.SEQ}) {
            kernel.setExecutionMode(mode);
            var failed = assertThrows(AparapiKernelFailedException.class,
                    () -> kernel.execute(Range.create3D(37, 29, 23)));
            assertEquals("work item (31, 5, 17)", failed.getMessage().replaceFirst(" of .*", ""));
        }
    }
}
