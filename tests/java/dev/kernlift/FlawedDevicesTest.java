package dev.kernlift;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where kernels run on machines with emulators, and with drivers that are known to give wrong answers. */
class FlawedDevicesTest {
    private static final int NVIDIA_EXEC_TIMEOUT = 0x4005;

    @TempDir
    private Path folder;

    /** Fills an array with {@link #valueAt}, which Java then checks. */
    private abstract static class Sample extends Kernel {
        private final int[] values = new int[4096];

        abstract int valueAt(int i);

        @Override
        public void run() {
            values[getGlobalId()] = valueAt(getGlobalId());
        }

        void show(String label) {
            execute(values.length);
            Execution execution = Kernlift.lastExecution(this).orElseThrow();
            System.out.println(label + ": " + execution.ranOn().orElseThrow().place() + " "
                    + execution.attempts().stream().flatMap(attempt -> attempt.diagnostics().stream())
                            .map(Diagnostic::code).toList()
                    + (IntStream.range(0, values.length).allMatch(i -> values[i] == valueAt(i)) ? "" : " wrong"));
        }
    }

    private static final class Loops extends Sample {
        private int outer;
        private int inner;

        @Override
        int valueAt(int i) {
            int hash = i;
            for (int j = 0; i < 8 && j < outer; j++) {
                for (int k = 0; k < inner; k++) {
                    hash = hash * 31 + k;
                }
            }
            return hash;
        }

        Loops of(int newOuter, int newInner) {
            outer = newOuter;
            inner = newInner;
            return this;
        }
    }

    private static final class Doubles extends Sample {
        @Override
        int valueAt(int i) {
            return (int) (i * 1e30 % 7);
        }
    }

    /** Divides and takes roots of floats with any bits. */
    private static final class Floats extends Sample {
        private final int[] bits = new Random(1).ints(4097).toArray();

        @Override
        int valueAt(int i) {
            float x = Float.intBitsToFloat(bits[i]);
            return Float.floatToIntBits(x / Float.intBitsToFloat(bits[i + 1]))
                    + 31 * Float.floatToIntBits((float) Math.sqrt(x));
        }
    }

    static final class RunSamples {
        public static void main(String[] labels) {
            Loops loops = new Loops();
            for (String label : labels) {
                Sample sample = switch (label) {
                    case "short" -> loops.of(30, 30);
                    case "nested" -> loops.of(300, 300);
                    case "doubles" -> new Doubles();
                    default -> new Floats();
                };
                sample.show(label);
            }
        }
    }

    static final class ShowOrder {
        public static void main(String[] arguments) {
            for (Device device : KernelManager.instance().getDefaultPreferences().getPreferredDevices(null)) {
                System.out.print((device instanceof OpenCLDevice view ? view.getName() : device.getType()) + "; ");
            }
        }
    }

    static final class ShowLimits {
        public static void main(String[] arguments) {
            Devices.all().forEach(device -> System.out.print(device.name() + " " + device.hasWatchdog() + " "
                    + (device.groupPrivateBytes() >> 10) + " " + device.maxLoopIterations() + "; "));
        }
    }

    @Test
    @FallsBack
    void passesADeviceOverForTheKernelsThatItMayGetWrong() {
        ChildJvm.Result result = new ChildJvm(folder).drivers(llvmpipe()).property("kernlift.device", "cpu")
                .run(RunSamples.class, "short", "nested", "short", "doubles", "floats");
        assertEquals("short: CPU []\nnested: THREAD_POOL [158]\nshort: CPU []\ndoubles: THREAD_POOL [159]\n"
                + "floats: THREAD_POOL [160]\n", result.successfulOut());
        assertContains(result.err(), "KL158 FlawedDevicesTest.java:", "after 65535 iterations",
                "KL159 FlawedDevicesTest.java:", "KL160 FlawedDevicesTest.java:", "id or name in kernlift.device");
    }

    @Test
    void runsOnANamedDeviceWithARemark() {
        ChildJvm.Result result = new ChildJvm(folder).drivers(llvmpipe()).property("kernlift.device", "llvmpipe")
                .run(RunSamples.class, "short", "nested");
        assertEquals("short: CPU []\nnested: CPU [305]\n", result.successfulOut());
        assertContains(result.err(), "results may differ from Java's", "after 65535 iterations");
    }

    @Test
    void correctsLooseDivisionAndKeepsAGpuThatFlushes() {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Loose").extensions().inexactFloats();
        ChildJvm.Result result = new ChildJvm(folder).drivers(driver).run(RunSamples.class, "floats");
        assertEquals("floats: GPU [305]\n", result.successfulOut());
        assertContains(result.err(), "flushes floats");
        assertLacks(result.err(), "division");
    }

    @Test
    void triesEmulatorsLastWhateverTheirType() {
        FakeDriver driver = new FakeDriver(folder).platform("Intel(R) FPGA Emulation Platform").accelerator("Fpga")
                .platform("OpenCLOn12").gpu("Microsoft Basic Render Driver").accelerator("Npu")
                .platform("Acme").cpu("Cpu").integratedGpu("Gpu");
        assertEquals("Gpu; Npu; Cpu; Microsoft Basic Render Driver; Fpga; ALT; JTP; ",
                new ChildJvm(folder).drivers(driver).property("kernlift.device", "Auto").run(ShowOrder.class)
                        .successfulOut());
    }

    @Test
    void knowsWatchdogsStacksAndLoopLimits() {
        String nvidia = "cl_nv_device_attribute_query";
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Gpu").cpu("Cpu")
                .gpu("Display").extensions(nvidia).int32(NVIDIA_EXEC_TIMEOUT, 1)
                .gpu("Headless").extensions(nvidia).int32(NVIDIA_EXEC_TIMEOUT, 0)
                .platform("Portable Computing Language").cpu("pthread-zen").cpu("basic-zen")
                .platform("rusticl").gpu("zink (llvmpipe)").driverVersion("22.3.6")
                .cpu("llvmpipe").driverVersion("25.0.7");
        assertEquals("Gpu true 0 0; Cpu false 1024 0; Display true 0 0; Headless false 0 0; pthread-zen false 1536 0; "
                + "basic-zen false 128 0; zink (llvmpipe) false 1024 65535; llvmpipe false 1024 0; ",
                new ChildJvm(folder).drivers(driver).through("prlimit", "--stack=" + (3 << 20)).run(ShowLimits.class)
                        .successfulOut());
    }

    @Test
    void theCommandsTellOfFlaws() {
        ChildJvm child = new ChildJvm(folder).drivers(llvmpipe());
        assertContains(child.runJar("devices").successfulOut().replaceAll(" +", " "), "cpu (an emulator on the CPU)",
                "doubles unreliable",
                "flaw long loops, which it ends after 65535 iterations; such kernels go elsewhere");
        String report = child.runJar("doctor").successfulOut();
        assertContains(report, "works for some kernels only, KL244", "doubles, which it gets wrong",
                "for the kernels that it gets right", "Fix: To run those kernels");
        assertLacks(report, "with Java's answer");
    }

    private FakeDriver llvmpipe() {
        return new FakeDriver(folder).platform("rusticl").cpu("llvmpipe (LLVM 15.0.6, 256 bits)")
                .driverVersion("22.3.6").inexactFloats();
    }
}
