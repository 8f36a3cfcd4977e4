package dev.kernlift;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FakeMachine;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user's program does and prints on machines whose set-up has cost people days. */
class SetupSituationsTest {
    @TempDir
    private Path root;

    /** Adds one to each element, twice, in a way that needs OpenCL C 1.2, and prints where that ran. */
    static final class Increment extends Kernel {
        private final int[] values = {1, 2, 3, 4, 5};
        private int oneBit = 8;

        @Override
        public void run() {
            values[getGlobalId()] += Integer.bitCount(oneBit);
        }

        public static void main(String[] arguments) {
            Increment kernel = new Increment();
            kernel.execute(kernel.values.length).execute(kernel.values.length);
            Attempt lastPlace = Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow();
            System.out.print(Arrays.toString(kernel.values) + " " + lastPlace.place() + " " + lastPlace.device());
        }
    }

    @Test
    void anOldIntegratedGpuFailsTheBuild() {
        FakeDriver driver = oldGpu().failBuilds("1:1:1: error: front end compiler failed build.").cpu("Core i5");
        assertContains(run(new ChildJvm(root).drivers(driver), "CPU Core i5"), "HD Graphics 4000", "10.18.10.3958",
                "clBuildProgram returned CL_BUILD_PROGRAM_FAILURE", "front end compiler failed build");
    }

    @Test
    void theWarningQuotesABuildErrorOnceAndWithoutControlCharacters() {
        FakeDriver driver = oldGpu().failBuilds("\u001b[31merror: out of registers\nmore").cpu("Core i5");
        String warning = run(new ChildJvm(root).drivers(driver), "CPU Core i5");
        assertEquals(2, warning.split("out of registers").length, warning);
        assertLacks(warning, "\u001b");
    }

    @Test
    void anOldIntegratedGpuBuildsAndHasNoKernel() {
        String warning = run(new ChildJvm(root).drivers(oldGpu().loseKernels().cpu("Core i5")), "CPU Core i5");
        assertContains(warning, "HD Graphics 4000", "10.18.10.3958", "successful build", "lacks the kernel");
        assertLacks(warning, "CL_INVALID_KERNEL_NAME");
    }

    @Test
    void anOldIntegratedGpuLacksTheLanguageVersion() {
        FakeDriver driver = oldGpu().openClVersion("1.1").cpu("Core i5");
        assertContains(run(new ChildJvm(root).drivers(driver), "CPU Core i5"), "KL153", "10.18.10.3958",
                "SetupSituationsTest.java:", "needs OpenCL C 1.2, and the device has 1.1");
        assertEquals(1, driver.counters().log().stream().filter("clBuildProgram"::equals).count());
    }

    @Test
    void aGpuIsOnTheBusAndOpenClShowsOnlyACpu() {
        FakeMachine machine = new FakeMachine(root).gpu(FakeMachine.NVIDIA, "nouveau")
                .driver("cpu.icd", new FakeDriver(root).platform("Soft").cpu("Core i5"));
        assertContains(run(machine.jvm(), "CPU Core i5"), "KL210", "NVIDIA GPU", "nouveau");
    }

    @Test
    void theGpuIsOnALaterPlatform() {
        FakeDriver driver = new FakeDriver(root).platform("Empty")
                .platform("Broken").fail("clGetDeviceIDs", FakeDriver.OUT_OF_HOST_MEMORY)
                .platform("Soft").cpu("Core i5").platform("Green").gpu("GeForce");
        assertEquals("", run(new ChildJvm(root).drivers(driver), "GPU GeForce"));
    }

    @Test
    void aMacMiniHasAFrameworkAndOnlyAnIntegratedGpu() {
        new FakeDriver(root, "System/Library/Frameworks/OpenCL.framework/OpenCL").platform("Apple").withoutIcd()
                .integratedGpu("Apple M1").extensions("cl_khr_byte_addressable_store").install();
        assertEquals("", run(new ChildJvm(root).withoutOpenCl(), "GPU Apple M1"));
    }

    @Test
    @FallsBack
    void threeDevicesFailInTurn() {
        ChildJvm child = new ChildJvm(root).drivers(
                new FakeDriver(root, "nvidia.so").platform("NVIDIA CUDA").gpu("GeForce")
                        .fail("clCreateContext", FakeDriver.OUT_OF_RESOURCES),
                oldGpu().failBuilds("error: internal compiler error").cpu("Core i5")
                        .fail("clCreateBuffer", FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE));
        String warning = run(child, "THREAD_POOL");
        assertContains(warning, "GeForce", "clCreateContext returned CL_OUT_OF_RESOURCES",
                "HD Graphics 4000", "internal compiler error",
                "Core i5", "clCreateBuffer returned CL_MEM_OBJECT_ALLOCATION_FAILURE");
        assertEquals(2, warning.split("WARNING").length, warning);
    }

    @Test
    @FallsBack
    void aDriverCannotBeLoaded() {
        FakeMachine machine = new FakeMachine(root);
        machine.icdFile("intel.icd", FakeDriver.built("new/libfake_demanding.so").toString());
        ChildJvm child = machine.jvm().variable("LD_PRELOAD", FakeDriver.built("old/libfake_runtime.so"));
        assertContains(run(child, "THREAD_POOL"), "KL222", "version `FAKE_RUNTIME_2' not found", "LD_PRELOAD=");
    }

    @Test
    void theLoaderDoesNotListTheGpusDriver() {
        Path library = new FakeDriver(root, "lib/libnvidia-opencl.so.1").platform("NVIDIA CUDA").gpu("Hidden One")
                .install();
        ChildJvm child = new ChildJvm(root).variable("LD_LIBRARY_PATH", library.getParent())
                .property("kernlift.device", "hidden one");
        assertContains(run(child, "GPU Hidden One"), "KL208", library);
        // The loader's own drivers still work beside it.
        run(child.property("kernlift.device", "cpu"), "CPU");
    }

    @Test
    @FallsBack
    void aDriverThrowsACppException() {
        Path early = new FakeDriver(root).throwAt("clGetPlatformIDs").install();
        assertContains(run(new ChildJvm(root).property("kernlift.library", early), "THREAD_POOL"),
                "KL205", "thrown by the fake driver");
        FakeDriver late = new FakeDriver(root).platform("Thrower").gpu("Gpu").throwAt("clCreateContext").cpu("Spare");
        assertContains(run(new ChildJvm(root).drivers(late), "CPU Spare"), "clCreateContext threw a C++ exception");
    }

    @Test
    @FallsBack
    void thereIsNoOpenCl() {
        assertContains(run(new ChildJvm(root).withoutOpenCl(), "THREAD_POOL"), "KL202", "libOpenCL.so.1");
    }

    @Test
    @FallsBack
    void thereIsNoNativeLibrary() {
        assertContains(run(new ChildJvm(root).property("os.arch", "riscv64"), "THREAD_POOL"), "KL200", "riscv64");
    }

    private FakeDriver oldGpu() {
        return new FakeDriver(root).platform("Intel(R) OpenCL").integratedGpu("HD Graphics 4000")
                .driverVersion("10.18.10.3958");
    }

    /** Checks the answer and where it came from, and gives what was logged. */
    private static String run(ChildJvm child, String lastPlace) {
        ChildJvm.Result result = child.property("user.language", "en").run(Increment.class);
        assertContains(result.successfulOut() + "\n" + result.err(), "[3, 4, 5, 6, 7] " + lastPlace);
        assertLacks(result.err(), "\tat ");
        return result.err();
    }
}
