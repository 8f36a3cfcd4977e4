package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.util.swing.MultiPassKernelSwingWorker;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Explicit mode, passes, compiling, cleaning up and disposing. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LifecycleTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    static class Adder extends Kernel {
        int[] step = {1};
        int[] total = {100};
        final int[] calls = {0};
        int factor = 1;

        @Override
        public void run() {
            total[0] += factor * step[0];
            calls[0]++;
        }
    }

    static class Share extends Kernel {
        final int[] sums = new int[8];
        int divisor = 1;

        @Override
        public void run() {
            sums[getGlobalId()] += 12 / divisor;
        }
    }

    @Test
    void aRepeatedExecuteNoticesEveryChange() {
        Range range = Range.create(4, 2);
        Share kernel = OnDevice.execute(new Share(), range);
        kernel.execute(range).execute(range);
        kernel.divisor = 0;
        assertThrows(AparapiKernelFailedException.class, () -> kernel.execute(range));
        kernel.divisor = 4;
        kernel.execute(range).execute(range, 2);
        range.setGlobalSize_0(6);
        kernel.execute(range).execute(range);
        OnDevice.assertRanOnDevice(kernel);
        assertArrayEquals(new int[] {51, 51, 51, 51, 6, 6, 0, 0}, kernel.sums);

        kernel.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        kernel.execute(range);
        assertFalse(Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        assertEquals(54, kernel.sums[0]);
    }

    private static Adder explicitAdder() {
        Adder kernel = new Adder();
        kernel.setExplicit(true);
        return OnDevice.execute(kernel, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void inExplicitModeOnlyPutAndGetMoveAnArray(boolean sharedMemory) {
        OnDevice.device().setSharedMemory(sharedMemory);
        try {
            Adder kernel = explicitAdder();
            assertEquals(100, kernel.total[0]);
            kernel.step[0] = 50;
            kernel.factor = 2;
            assertEquals(103, ((Adder) kernel.execute(1).get(kernel.total)).total[0]);
            kernel.put(kernel.step).put(new long[1]).get(new float[1][1]).put((int[]) null);
            kernel.step[0] = 10;
            System.gc();
            assertEquals(123, ((Adder) kernel.execute(1).get(kernel.total)).total[0]);
            kernel.step = new int[] {500, 0};
            assertEquals(1123, ((Adder) kernel.execute(1).get(kernel.total)).total[0]);
            assertEquals(0, kernel.calls[0]);
        } finally {
            OnDevice.device().setSharedMemory(true);
        }
    }

    static class EveryType extends Kernel {
        final boolean[] flags = {false};
        final byte[] bytes = {1};
        final char[] chars = {1};
        final short[] shorts = {1};
        final long[] longs = {1};
        final float[] floats = {1};
        final double[] doubles = {1};
        final int[][] table = {{1}};
        final float[][][] cube = {{{1}}};

        @Override
        public void run() {
            flags[0] = true;
            bytes[0]++;
            chars[0]++;
            shorts[0]++;
            longs[0]++;
            floats[0]++;
            doubles[0]++;
            table[0][0]++;
            cube[0][0][0]++;
        }
    }

    @Test
    void putAndGetTakeEveryTypeOfArray() {
        EveryType k = new EveryType();
        k.setExplicit(true);
        OnDevice.execute(k, 1);
        k.put(k.bytes).put(k.longs).execute(Range.create(1));
        k.get(k.flags).get(k.bytes).get(k.chars).get(k.shorts).get(k.longs).get(k.floats).get(k.doubles);
        k.get(k.table).get(k.cube);
        assertEquals("[[true], [2], [\3], [3], [2], [3.0], [3.0], [[3]], [[[3.0]]]]", Arrays.deepToString(new Object[] {
            k.flags, k.bytes, k.chars, k.shorts, k.longs, k.floats, k.doubles, k.table, k.cube,
        }));
    }

    @Test
    void javaCarriesOnFromResultsThatWereOnlyOnTheDevice() {
        Adder kernel = explicitAdder();
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.execute(1).get(kernel.total);
        assertEquals(102, kernel.total[0]);
        kernel.setExecutionMode(EXECUTION_MODE.AUTO);
        OnDevice.execute(kernel, 1).get(kernel.total);
        assertEquals(103, kernel.total[0]);
    }

    @Test
    void aCloneSharesNothingOnTheDevice() {
        Adder kernel = explicitAdder();
        Kernel clone = kernel.clone();
        assertTrue(clone.isExplicit());
        clone.execute(Range.create(1), 5).get(kernel.total);
        assertEquals(105, kernel.total[0]);
        clone.dispose();
        kernel.get(kernel.total);
        assertEquals(101, kernel.total[0]);
        assertTrue(kernel.isExplicit());
    }

    @Test
    void explicitModeStartsOnlyWithAFreshOrDisposedKernel() {
        Adder kernel = OnDevice.execute(new Adder(), 1);
        kernel.setExplicit(true);
        OnDevice.execute(kernel, 1);
        assertEquals(102, kernel.total[0]);
        kernel.dispose();
        assertFalse(kernel.isExplicit());
        kernel.setExplicit(true);
        OnDevice.execute(kernel, 1);
        assertEquals(102, kernel.total[0]);
        kernel.dispose();
        kernel.dispose();
        assertEquals(103, OnDevice.execute(kernel, 1).total[0]);
    }

    @Test
    void cleaningUpReplacesTheArraysThatAreNotFinalAndLosesNoResult() {
        Adder kernel = explicitAdder();
        kernel.cleanUpArrays();
        assertArrayEquals(new int[] {0, 0, 1}, new int[] {kernel.step[0], kernel.total[0], kernel.calls[0]});
        kernel.dispose();
        kernel.setAutoCleanUpArrays(true);
        int[] total = {7, 7};
        kernel.total = total;
        kernel.step[0] = 3;
        OnDevice.execute(kernel, 1);
        assertArrayEquals(new int[] {10, 7}, total);
        assertArrayEquals(new int[1], kernel.total);
    }

    static class Stepping extends Kernel {
        final int[] passes = new int[2];

        @Override
        public void run() {
            passes[0]++;
            passes[1] = getPassId();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "JTP", "SEQ"})
    void cancellingEndsAnExecuteBetweenPassesAndNoOther(EXECUTION_MODE mode) {
        Stepping kernel = new Stepping();
        kernel.setExecutionMode(mode);
        kernel.cancelMultiPass();
        kernel.execute(1, 3);
        assertArrayEquals(new int[] {3, 2}, kernel.passes);
        assertEquals(-1, kernel.getCurrentPass());
        var running = CompletableFuture.runAsync(() -> kernel.execute(1, Integer.MAX_VALUE - 3));
        while (kernel.getCurrentPass() < 2 && !running.isDone()) {
            Thread.yield();
        }
        assertTrue(kernel.isExecuting());
        kernel.cancelMultiPass();
        running.join();
        assertEquals(kernel.passes[1] + 4, kernel.passes[0]);
        assertTrue(kernel.passes[1] >= 2 && kernel.passes[1] < Integer.MAX_VALUE - 4);
        assertEquals(List.of(0, -1), List.of(kernel.getCancelState(), kernel.getCurrentPass()));
        assertEquals(mode == EXECUTION_MODE.AUTO, kernel.isRunningCL());
    }

    @Test
    void inJavaAWorkItemCanFollowAndCancelThePasses() {
        List<Integer> seen = new CopyOnWriteArrayList<>();
        Kernel kernel = new Kernel() {
            @Override
            public boolean isAllowDevice(Device device) {
                seen.add(getCurrentPass());
                return device == JavaDevice.THREAD_POOL;
            }

            @Override
            public void run() {
                if (getCurrentPass() == 1) {
                    cancelMultiPass();
                }
                seen.add(10 * getCancelState() + getPassId());
            }
        };
        kernel.execute(Range.create(1), 5);
        assertEquals(List.of(-2, 0, 11), seen.stream().distinct().toList());
    }

    @Test
    void aSwingWorkerReportsPassesAndCancels() throws Exception {
        Stepping kernel = new Stepping();
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        var worker = new MultiPassKernelSwingWorker(kernel) {
            @Override
            protected void executeKernel(Kernel toExecute) {
                toExecute.execute(1, Integer.MAX_VALUE);
            }

            @Override
            protected void updatePassId(int pass) {
                if (pass > 0) {
                    cancelExecution();
                }
            }
        };
        worker.execute();
        worker.get();
        assertTrue(kernel.passes[0] > 1 && kernel.passes[0] < Integer.MAX_VALUE);
    }

    static class Tiled extends Sandbox.Counting {
        @Local
        final int[] tile = new int[64];

        @Override
        public void run() {
            tile[getLocalId()] = 1;
            localBarrier();
            visits[getGlobalId()] += tile[0];
        }
    }

    @Test
    void compilingAndTheQueriesBuildWithoutRunning() throws Exception {
        Tiled kernel = new Tiled();
        OpenCLDevice device = OnDevice.device();
        assertSame(kernel, kernel.compile(device));
        assertTrue(kernel.getConversionTime() > 0);
        int limit = kernel.getKernelMaxWorkGroupSize(device);
        assertTrue(limit >= 1 && limit <= device.getMaxWorkGroupSize());
        assertTrue(kernel.getKernelPreferredWorkGroupSizeMultiple(device) >= 1);
        assertTrue(kernel.getKernelLocalMemSizeInUse(device) >= 64 * Integer.BYTES);
        assertTrue(kernel.getKernelMinimumPrivateMemSizeInUsePerWorkItem(device) >= 0);
        assertArrayEquals(new int[3], kernel.getKernelCompileWorkGroupSize(device));
        kernel.assertVisited(0);
    }

    @Test
    void noDeviceStandsForTheOneThatAnExecuteWouldTry() throws Exception {
        Tiled kernel = new Tiled();
        assertEquals(kernel.compile(null).getKernelMaxWorkGroupSize(null),
                kernel.getKernelMaxWorkGroupSize(OnDevice.device()));
        Kernel refused = new Sandbox.Untranslatable();
        assertThrows(CompileFailedException.class, () -> refused.compile(null));
        refused.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        assertSame(refused, refused.compile(null));
    }

    @Test
    void compilingNeverFallsBackAndJavaDevicesAreNeutral() throws Exception {
        Kernel kernel = new Sandbox.Untranslatable();
        var failed = assertThrows(CompileFailedException.class, () -> kernel.compile(OnDevice.device()));
        Sandbox.assertContains(failed.getMessage(), "KL106", "Sandbox.java:");
        assertInstanceOf(KernliftException.class, assertThrows(QueryFailedException.class,
                () -> kernel.getKernelMaxWorkGroupSize(OnDevice.device())).getCause());
        Device pool = JavaDevice.THREAD_POOL;
        assertEquals(List.of(0, 1, 0L), List.of(kernel.compile(pool).getKernelMaxWorkGroupSize(pool),
                kernel.getKernelPreferredWorkGroupSizeMultiple(pool), kernel.getKernelLocalMemSizeInUse(pool)));
    }

    @Test
    void aLiveKernelIsExplainedWithoutRunning() {
        var kernel = new Sandbox.Counting();
        Sandbox.assertContains(Kernlift.explain(kernel, Range.create(64)), "kernel void", "visits", "Sandbox.java:");
        assertFalse(Kernlift.explain(kernel, Range.create(64)).contains("; resident, "));
        kernel.setExplicit(true);
        Sandbox.assertContains(Kernlift.explain(kernel, Range.create(64)), "; resident, ", "kernel void");
        Sandbox.assertContains(Kernlift.explain(new Sandbox.Untranslatable(), Range.create(64)), "KL106");
        kernel.assertVisited(0);
    }
}
