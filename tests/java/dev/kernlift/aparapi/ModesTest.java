package dev.kernlift.aparapi;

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
import com.aparapi.internal.kernel.KernelManager;
import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The execution modes, and the way from device to Java within one process. */
class ModesTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static EXECUTION_MODE deviceMode() {
        return EXECUTION_MODE.valueOf(OnDevice.device().getType().name());
    }

    @Test
    @FallsBack
    void autoStaysAutoWhereverTheKernelRuns() {
        var plain = new Sandbox.Counting();
        assertEquals(OnDevice.device(), plain.getTargetDevice());
        assertTrue(Kernlift.lastExecution(plain).isEmpty());
        plain.execute(64);
        OnDevice.assertRanOnDevice(plain);
        assertTrue(plain.isRunningCL());
        var refused = new Sandbox.Untranslatable();
        refused.execute(64);
        assertEquals(List.of(EXECUTION_MODE.AUTO, EXECUTION_MODE.AUTO),
                List.of(plain.getExecutionMode(), refused.getExecutionMode()));
        assertSame(JavaDevice.THREAD_POOL, refused.getTargetDevice());
        assertSame(JavaDevice.THREAD_POOL, new Sandbox.Untranslatable().getTargetDevice());
        assertFalse(refused.isRunningCL());
        plain.assertVisited(1);
        refused.assertVisited(1);
    }

    @Test
    void theModeMayChangeBetweenExecutesAndTheTargetFollows() {
        var kernel = new Sandbox.Counting();
        List<EXECUTION_MODE> modes = List.of(EXECUTION_MODE.JTP, deviceMode(), EXECUTION_MODE.SEQ, EXECUTION_MODE.NONE);
        List<Device> targets =
                List.of(JavaDevice.THREAD_POOL, OnDevice.device(), JavaDevice.SEQUENTIAL, OnDevice.device());
        for (int step = 0; step < modes.size(); step++) {
            kernel.setExecutionMode(modes.get(step));
            assertEquals(targets.get(step), kernel.getTargetDevice());
            kernel.execute(64);
            assertEquals(targets.get(step), kernel.getTargetDevice());
            assertEquals(step % 2 == 1, Sandbox.record(kernel).ranOn().orElseThrow().place().isOpenCl());
            assertEquals(modes.get(step), kernel.getExecutionMode());
            kernel.assertVisited(step + 1);
        }
        assertEquals(EXECUTION_MODE.AUTO, new Sandbox.Counting().getExecutionMode());
    }

    @Test
    void aModeWithNoDeviceMovesToTheNextThatWasAdded() {
        class Hopeful extends Sandbox.Counting { }

        var kernel = new Hopeful();
        kernel.setExecutionMode(EXECUTION_MODE.ACC);
        kernel.addExecutionModes(EXECUTION_MODE.ACC, deviceMode(), EXECUTION_MODE.SEQ);
        kernel.execute(64);
        OnDevice.assertRanOnDevice(kernel);
        assertEquals(deviceMode(), kernel.getExecutionMode());
        assertEquals(451, Sandbox.record(kernel).notes().get(0).code());
        Sandbox.assertContains(sandbox.warningsAbout(Hopeful.class).get(0), "KL451", "the execution mode ACC");
        assertTrue(kernel.hasNextExecutionMode());
        kernel.tryNextExecutionMode();
        kernel.tryNextExecutionMode();
        assertEquals(EXECUTION_MODE.SEQ, kernel.getExecutionMode());
        assertFalse(kernel.hasNextExecutionMode());
        kernel.setFallbackExecutionMode();
        assertEquals(EXECUTION_MODE.JTP, kernel.getExecutionMode());
    }

    @Test
    void aFailedModeEndsInTheThreadPoolAndItsRangeStaysUsable() {
        var kernel = new Sandbox.Untranslatable();
        kernel.addExecutionModes(EXECUTION_MODE.SEQ);
        kernel.setExecutionModeWithoutFallback(deviceMode());
        Range range = OnDevice.device().createRange(64);
        kernel.execute(range).execute(range);
        assertEquals(EXECUTION_MODE.JTP, kernel.getExecutionMode());
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
        kernel.assertVisited(2);
    }

    @Test
    void aRangesDeviceMustSuitTheModeOrThePreferences() {
        var kernel = new Sandbox.Counting();
        Range range = OnDevice.device().createRange(64);
        KernelManager.instance().setPreferredDevices(kernel, new LinkedHashSet<>(List.of(JavaDevice.THREAD_POOL)));
        if (!Devices.chosen().isExplicit()) {
            assertThrows(AssertionError.class, () -> kernel.execute(range));
        }
        KernelManager.instance().setPreferredDevices(
                kernel, new LinkedHashSet<>(List.of(JavaDevice.THREAD_POOL, OnDevice.device())));
        kernel.execute(range);
        OnDevice.assertRanOnDevice(kernel);
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        assertThrows(AssertionError.class, () -> kernel.execute(range));
        kernel.assertVisited(1);
    }

    @Test
    @FallsBack
    void aRefusalGetsOneWarningForItsClassWithTheLineAndARemedy() {
        class Noisy extends Sandbox.Untranslatable { }

        new Noisy().execute(64).execute(64);
        Execution record = Sandbox.record(new Noisy().execute(Range.create(64)));
        assertEquals(List.of(false, true), record.attempts().stream().map(Attempt::ran).toList());
        assertEquals(Diagnostic.Stage.TRANSLATION, record.diagnostics().get(0).stage());
        assertEquals(1, sandbox.warningsAbout(Noisy.class).size());
        String warning = sandbox.warningsAbout(Noisy.class).get(0);
        Sandbox.assertContains(warning, "runs on the Java thread pool", "KL106 Sandbox.java:", "(run)", "Remedy: ");
        assertFalse(warning.contains(" at "), warning);
    }

    static class Delegating extends Kernel {
        final int[] out = new int[8];
        final IntUnaryOperator function;

        Delegating(IntUnaryOperator function) {
            this.function = function;
        }

        @Override
        public void run() {
            out[getGlobalId()] = function.applyAsInt(getGlobalId());
        }
    }

    record Twice() implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) {
            return 2 * x;
        }
    }

    record Locked() implements IntUnaryOperator {
        @Override
        public synchronized int applyAsInt(int x) {
            return x + System.getProperty("no.such.property", "").length();
        }
    }

    @Test
    @FallsBack
    void oneInstancesRefusalDoesNotKeepAnotherOffTheDevice() {
        Kernel refused = new Delegating(new Locked()).execute(8);
        OnDevice.assertRanOnDevice(new Delegating(new Twice()).execute(8));
        assertSame(JavaDevice.THREAD_POOL, refused.getTargetDevice());
    }

    @Test
    void theAlternativeAlgorithmRunsOncePerPassOnTheKernelItself() {
        List<Object> calls = new ArrayList<>();
        var kernel = new Sandbox.Untranslatable() {
            @Override
            public boolean hasFallbackAlgorithm() {
                return true;
            }

            @Override
            public void executeFallbackAlgorithm(Range range, int pass) {
                calls.addAll(List.of(this, Thread.currentThread(), range, 1 / (2 - pass)));
            }
        };
        Range range = Range.create(64);
        kernel.execute(range, 2);
        Thread caller = Thread.currentThread();
        assertEquals(List.of(kernel, caller, range, 0, kernel, caller, range, 1), calls);
        assertSame(JavaDevice.ALTERNATIVE_ALGORITHM, kernel.getTargetDevice());
        kernel.assertVisited(0);
        assertInstanceOf(ArithmeticException.class,
                assertThrows(AparapiKernelFailedException.class, () -> kernel.execute(range, 3)).getCause());
    }

    @Test
    void aKernelThatAllowsNoDeviceRunsInJavaWithoutComplaint() {
        var kernel = new Sandbox.Counting() {
            boolean allowsAll;

            @Override
            public boolean isAllowDevice(Device device) {
                return allowsAll || !(device instanceof OpenCLDevice);
            }
        };
        kernel.execute(64);
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
        assertEquals(1, Sandbox.record(kernel).attempts().size());
        kernel.allowsAll = true;
        OnDevice.assertRanOnDevice(kernel.execute(64));
    }

    @Test
    void aFaultOnADeviceNamesItsItemAndIsNoReasonToFallBack() {
        var kernel = new Sandbox.Counting();
        var failed = assertThrows(AparapiKernelFailedException.class, () -> kernel.execute(65));
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, failed.getCause());
        Sandbox.assertContains(failed.getMessage(), "work item 64 of " + kernel.getClass().getName());
        assertEquals(1, Sandbox.record(kernel).attempts().size());
        OnDevice.assertRanOnDevice(kernel);
    }

    @Test
    void anIncompleteLastGroupStillRunsEveryItemAndTheDeviceIsNotForgotten() {
        var kernel = new Sandbox.Counting();
        kernel.execute(Range.create(64, 10));
        kernel.execute(Range.create(64, 8));
        OnDevice.assertRanOnDevice(kernel);
        kernel.assertVisited(2);
    }

    @Test
    void otherEntryPointsRunRunWithOneWarning() {
        class Named extends Sandbox.Counting {
            final Entry second = new Entry() {
                @Override
                public void run() {
                    throw new AssertionError("an entry ran");
                }
            };
        }

        var kernel = new Named();
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.execute("other", Range.create(64)).execute(kernel.second, Range.create(64));
        kernel.assertVisited(2);
        assertEquals(1, sandbox.warningsAbout(Named.class).size());
        Sandbox.assertContains(sandbox.warningsAbout(Named.class).get(0), "KL453", "\"other\"");
    }
}
