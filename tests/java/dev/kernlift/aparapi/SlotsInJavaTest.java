package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.JavaDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kernels with a slot for each local id, which the thread pool takes through many groups at a time. */
class SlotsInJavaTest {
    private static void onPool(Kernel kernel, Range range) {
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.execute(range);
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
    }

    /** Among them are incomplete groups and tiles, and local sizes that are powers of two and that are not. */
    static Stream<Range> ranges() {
        return Stream.of(Range.create(512 * 16, 16), Range.create(600 * 7 + 3, 7), Range.create(256 * 8 + 1, 8),
                Range.create(1001, 2), Range.create(700, 1), Range.create(2000, 1000),
                Range.create2D(1501, 7, 5, 3), Range.create3D(1100, 5, 3, 4, 2, 2));
    }

    /** A slot shows which items came to it, and in which order. */
    static final class Digest extends Kernel {
        final long[] slots;
        int factor = 30;

        Digest(Range range) {
            slots = new long[range.getWorkGroupSize()];
        }

        @Override
        public void run() {
            int slot = (getLocalId(2) * getLocalSize(1) + getLocalId(1)) * getLocalSize(0) + getLocalId(0);
            int item = (getGlobalId(2) * getGlobalSize(1) + getGlobalId(1)) * getGlobalSize(0) + getGlobalId(0);
            factor++;
            slots[slot] = slots[slot] * factor + item + getGroupId(0) + 1;
        }
    }

    @ParameterizedTest
    @MethodSource("ranges")
    void aSlotGetsEachOfItsItemsOnceAndInOrder(Range range) {
        long[] expected = new long[range.getWorkGroupSize()];
        int item = 0;
        for (int z = 0; z < range.getGlobalSize(2); z++) {
            for (int y = 0; y < range.getGlobalSize(1); y++) {
                int row = z % range.getLocalSize(2) * range.getLocalSize(1) + y % range.getLocalSize(1);
                for (int x = 0; x < range.getGlobalSize(0); x++) {
                    int slot = row * range.getLocalSize(0) + x % range.getLocalSize(0);
                    expected[slot] = expected[slot] * 31 + item++ + x / range.getLocalSize(0) + 1;
                }
            }
        }
        Digest kernel = new Digest(range);
        onPool(kernel, range);
        assertArrayEquals(expected, kernel.slots);
    }

    @Test
    void aFaultNamesItsItem() {
        int[] slots = new int[8];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                slots[getLocalId()] += 1 / (getGlobalId() - 2405);
            }
        };
        var failed = assertThrows(AparapiKernelFailedException.class, () -> onPool(kernel, Range.create(8000, 8)));
        assertInstanceOf(ArithmeticException.class, failed.getCause());
        assertTrue(failed.getMessage().startsWith("work item 2405 of "), failed.getMessage());
    }
}
