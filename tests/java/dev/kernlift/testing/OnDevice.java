package dev.kernlift.testing;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.internal.kernel.KernelManager;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * Runs kernels on the best OpenCL device and nowhere else, so that a fallback to Java can never pass a test. A
 * failure's message holds the whole record. It needs no JUnit, so the programs of child JVMs can use it too.
 */
public final class OnDevice {
    private OnDevice() {
    }

    /** The device that the other methods use. */
    public static OpenCLDevice device() {
        if (Device.best() instanceof OpenCLDevice device) {
            return device;
        }
        throw new AssertionError("there is no OpenCL device; `java -jar build/kernlift.jar doctor` says why");
    }

    public static <K extends Kernel> K execute(K kernel, int size) {
        return execute(kernel, Range.create(size), 1);
    }

    public static <K extends Kernel> K execute(K kernel, Range range) {
        return execute(kernel, range, 1);
    }

    /** Executes on the device, or throws. Later plain executes of the kernel's class are confined to it as well. */
    public static <K extends Kernel> K execute(K kernel, Range range, int passes) {
        KernelManager.instance().setPreferredDevices(kernel, new LinkedHashSet<>(List.of(device())));
        kernel.execute(range, passes);
        assertRanOnDevice(kernel);
        return kernel;
    }

    /** Executes a kernel that must throw on the device, and gives the exception that Java would have thrown. */
    public static Throwable fault(Kernel kernel, Range range) {
        try {
            execute(kernel, range);
        } catch (AparapiKernelFailedException failed) {
            assertRanOnDevice(kernel);
            return failed.getCause();
        }
        throw new AssertionError("no work item threw");
    }

    /** Executes a kernel that the device must not run, and gives the reasons. */
    public static List<Diagnostic> refusal(Kernel kernel, Range range) {
        try {
            execute(kernel, range);
        } catch (KernliftException refused) {
            return refused.execution().diagnostics();
        }
        throw new AssertionError("the kernel ran on " + device().getName());
    }

    /** Checks the kernel's last execute. */
    public static void assertRanOnDevice(Kernel kernel) {
        var record = Kernlift.lastExecution(kernel).orElseThrow(() -> new AssertionError("it has not executed"));
        if (!record.ranOn().map(attempt -> attempt.place().isOpenCl()).orElse(false)) {
            throw new AssertionError("the kernel did not run on an OpenCL device:\n" + record);
        }
    }

    /**
     * Runs one new kernel on the device and another on the thread pool, and compares all that their instance fields
     * reach, bit for bit but for the payloads of NaNs. Local and private arrays are left out.
     *
     * @param kernels makes equal kernels that share no array that is written
     * @return the one that ran on the device
     */
    public static <K extends Kernel> K assertSameAsJava(Supplier<K> kernels, Range range) {
        K inJava = kernels.get();
        inJava.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        inJava.execute(range);
        K onDevice = execute(kernels.get(), range);
        new DeepComparison().assertSame("kernel", inJava, onDevice);
        return onDevice;
    }
}
