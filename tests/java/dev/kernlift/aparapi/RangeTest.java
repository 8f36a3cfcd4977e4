package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangeTest {
    private static OpenCLDevice limitedTo(int group, int... extents) {
        OpenCLDevice device = new OpenCLDevice(null, 1, Device.TYPE.GPU);
        device.setMaxWorkGroupSize(group);
        device.setMaxWorkItemSize(extents);
        return device;
    }

    @ParameterizedTest
    @CsvSource({
        "1000, 250", "1009, 1", "384, 192", "256, 256", "1, 1", "0, 1", "2147483647, 1", "720720, 252",
        "100x32, 25x8", "32x100, 8x25", "512x512, 16x16", "7x13, 7x13", "1x1000, 1x250", "6x128, 2x128",
        "24x24, 8x24", "20x20, 10x20", "30x30, 15x15", "1009x1009, 1x1", "0x5, 1x5",
        "8x8x8, 4x8x8", "16x16x16, 4x8x8", "10x10x10, 5x5x10", "64x4x4, 16x4x4", "6x6x12, 6x6x6", "3x5x7, 3x5x7",
    })
    void derivesTheLargestThenMostEvenDivisors(String global, String local) {
        int[] sizes = Arrays.stream(global.split("x")).mapToInt(Integer::parseInt).toArray();
        Device device = limitedTo(256, 256, 256, 256);
        Range range = sizes.length == 1 ? device.createRange(sizes[0])
                : sizes.length == 2 ? device.createRange2D(sizes[0], sizes[1])
                : device.createRange3D(sizes[0], sizes[1], sizes[2]);
        String text = "global:" + global + " local:(derived)" + local;
        assertEquals(sizes.length == 1 ? text : sizes.length + "D(" + text + ")", range.toString());
        assertTrue(range.isValid());
        assertSame(device, range.getDevice());
    }

    @Test
    void theLimitsAreTheDevicesOrElseGrowWithTheProcessors() {
        int processors = Runtime.getRuntime().availableProcessors();
        assertEquals(Math.max(256, 16 * processors), Range.create(64).getMaxWorkGroupSize());
        assertEquals(Range.MAX_GROUP_SIZE, Range.create(3 * Range.MAX_GROUP_SIZE).getLocalSize(0));
        assertEquals(64, limitedTo(1024, 1024, 1024, 64).createRange3D(1, 1, 1024).getLocalSize(2));
        assertEquals(processors, JavaDevice.THREAD_POOL.createRange(3 * processors).getLocalSize(0));
        assertEquals(0, 1009 % JavaDevice.THREAD_POOL.createRange(1009).getLocalSize(0));
        assertEquals(1, JavaDevice.SEQUENTIAL.createRange(64).getLocalSize(0));
        assertNull(JavaDevice.THREAD_POOL.createRange(64).getDevice());
    }

    @Test
    void aLocalSizeThatDoesNotFitOnlyMakesTheRangeInvalid() {
        Device device = limitedTo(256, 256, 256, 8);
        assertTrue(device.createRange3D(8, 8, 8, 4, 4, 8).isValid());
        assertFalse(device.createRange(10, 4).isValid());
        assertFalse(device.createRange(10, 0).isValid());
        assertFalse(device.createRange2D(32, 32, 32, 16).isValid());
        assertFalse(device.createRange3D(1, 1, 16, 1, 1, 16).isValid());
        assertEquals(3, device.createRange(10, 4).getNumGroups(0));
    }

    @Test
    void aLocalSizeThatIsSetCountsAsGiven() {
        Range range = Range.create2D(64, 64);
        range.setLocalSize_1(2);
        range.setLocalSize_0(4);
        assertEquals("2D(global:64x64 local:4x2)", range.toString());
        assertEquals(8, range.getWorkGroupSize());
    }

    @Test
    void nonsenseIsRefusedBeforeAnythingRuns() {
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                throw new AssertionError("it ran");
            }
        };
        kernel.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        int most = Integer.MAX_VALUE;
        for (Range range : new Range[] {
            Range.create(-4), Range.create(8, 0), new Range(null, 4), Range.create3D(most, most, most),
        }) {
            assertThrows(IllegalArgumentException.class, () -> kernel.execute(range), range.toString());
        }
        assertThrows(IllegalArgumentException.class, () -> kernel.execute(8, -1));
        assertThrows(NullPointerException.class, () -> kernel.execute((Range) null));
        assertSame(kernel, kernel.execute(8, 0));
    }
}
