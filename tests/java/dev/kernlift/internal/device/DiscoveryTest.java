package dev.kernlift.internal.device;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscoveryTest {
    @TempDir
    private Path folder;

    /** Prints the names of the chosen devices on one line, and then the findings. */
    static final class ListDevices {
        public static void main(String[] arguments) {
            System.out.println(Devices.chosen().devices().stream().map(DeviceInfo::name).toList());
            Devices.diagnostics().forEach(System.out::println);
        }
    }

    static final class ListIds {
        public static void main(String[] arguments) {
            Map<String, String> names = new TreeMap<>();
            Devices.all().forEach(device -> names.put(device.id(), device.name() + "/" + device.computeUnits()));
            System.out.println(names.size() + " " + names);
        }
    }

    static final class ChooseOnly {
        public static void main(String[] arguments) {
            System.out.print(Devices.chosen().namesJava());
        }
    }

    @Test
    void listsEveryTypeOfEveryPlatformBestFirst() {
        FakeDriver driver = new FakeDriver(folder).platform("One").cpu("Cpu").device("Custom", 16)
                .integratedGpu("Integrated").computeUnits(96)
                .platform("Two").gpu("Small").computeUnits(4).gpu("  Large  ").computeUnits(80).accelerator("Card");
        assertEquals("[Large, Small, Integrated, Card, Cpu, Custom]\n", list(new ChildJvm(folder).drivers(driver)));
    }

    @Test
    void keepsIdsWhenPlatformsChangePlacesAndDriversAreUpdated() {
        FakeDriver before = new FakeDriver(folder).platform("A").gpu("Twin").computeUnits(1).gpu("Twin").computeUnits(2)
                .platform("B").gpu("Twin").computeUnits(3);
        FakeDriver after = new FakeDriver(folder).platform("B").gpu("Twin").computeUnits(3).driverVersion("2.0")
                .platform("A").gpu("Twin").computeUnits(1).gpu("Twin").computeUnits(2);
        String ids = new ChildJvm(folder).drivers(before).run(ListIds.class).successfulOut();
        assertContains(ids, "3 {gpu-");
        assertEquals(ids, new ChildJvm(folder).drivers(after).run(ListIds.class).successfulOut());
    }

    @Test
    void findsTheGpuBehindEmptyAndFailingPlatforms() {
        FakeDriver driver = new FakeDriver(folder).platform("Empty")
                .platform("Broken").fail("clGetDeviceIDs", FakeDriver.OUT_OF_HOST_MEMORY)
                .platform("Good").gpu("Mute").fail("clGetDeviceInfo", FakeDriver.OUT_OF_RESOURCES)
                .gpu("Bare").withoutCompiler().gpu("Gpu");
        assertContains(list(new ChildJvm(folder).drivers(driver)), "[Gpu]\n",
                "KL206]: platform Empty",
                "KL205]: platform Broken was skipped: clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY (-6)",
                "KL207]: a device of platform Good was skipped: clGetDeviceInfo returned CL_OUT_OF_RESOURCES (-5)",
                "KL207]: Bare is reported as unavailable");
    }

    @Test
    void listsADriverWithTwoIcdFilesOnce() {
        FakeDriver driver = new FakeDriver(folder).platform("One").gpu("Gpu");
        assertEquals("[Gpu]\n", list(new ChildJvm(folder).drivers(driver, driver)));
    }

    @Test
    void saysThatTheLoaderHasNoDrivers() {
        assertContains(list(new ChildJvm(folder).drivers()), "[]\n", "KL204", "libOpenCL.so.1",
                "clGetPlatformIDs returned CL_PLATFORM_NOT_FOUND_KHR (-1001)");
    }

    @Test
    void saysThatThereIsNoLibrary() {
        assertContains(list(new ChildJvm(folder).withoutOpenCl()), "[]\n", "KL202", "libOpenCL.so.1: file too short");
    }

    @Test
    void usesOnlyTheChosenLibrary() {
        Path library = new FakeDriver(folder, "odd \"name\", 100%/libv.so").platform("Vendor").gpu("Chosen").install();
        assertEquals("[Chosen]\n", list(new ChildJvm(folder).property("kernlift.library", " " + library + "\r")));
        new FakeDriver(folder, "here.so").platform("Vendor").gpu("Near").install();
        assertEquals("[Near]\n", list(new ChildJvm(folder).variable("KERNLIFT_LIBRARY", "here.so")));
    }

    @Test
    void saysWhyTheChosenLibraryIsNoGood() {
        assertContains(list(new ChildJvm(folder).property("kernlift.library", folder.resolve("gone.so"))),
                "[]\n", "KL203", "gone.so, which cannot be loaded", "No such file");
        assertContains(list(new ChildJvm(folder).property("kernlift.library", "libm.so.6")),
                "[]\n", "KL203", "is not an OpenCL library");
    }

    @Test
    void usesAKnownDriverThatTheLoaderDoesNotList() {
        Path library = new FakeDriver(folder, "lib/libnvidia-opencl.so.1").platform("NVIDIA CUDA").gpu("H100")
                .computeUnits(Integer.MAX_VALUE).install();
        // A loader with no drivers, whatever this machine has.
        new FakeDriver(folder, "lib/libOpenCL.so.1").install();
        ChildJvm child = new ChildJvm(folder).variable("LD_LIBRARY_PATH", library.getParent());
        assertContains(list(child), "[H100", "KL208]: the loader does not list the driver " + library,
                "clIcdGetPlatformIDsKHR");
        assertLacks(list(child.variable("OCL_ICD_VENDORS", folder)), "H100");
        assertLacks(list(child.variable("OCL_ICD_VENDORS", "").property("kernlift.library", "libOpenCL.so.1")), "H100");
    }

    @Test
    void doesNotAddASecondCopyOfAListedDriver() {
        new FakeDriver(folder, "lib/libOpenCL.so.1").platform("NVIDIA CUDA").gpu("H100").install();
        FakeDriver copy = new FakeDriver(folder, "lib/libnvidia-opencl.so.1").platform("NVIDIA CUDA").gpu("H100");
        ChildJvm child = new ChildJvm(folder).variable("LD_LIBRARY_PATH", copy.install().getParent());
        assertEquals("[H100]", list(child.property("kernlift.device", "h100")).lines().findFirst().orElseThrow());
        assertEquals(List.of(), copy.counters().log());
    }

    @Test
    void startsNoDriverWhenJavaIsChosen() {
        FakeDriver driver = new FakeDriver(folder).crashAt("clGetPlatformIDs").platform("Bad");
        assertEquals("true", new ChildJvm(folder).drivers(driver).variable("KERNLIFT_DEVICE", " Java ")
                .run(ChooseOnly.class).successfulOut());
    }

    @Test
    void leavesTheJvmsSignalsAloneWhileADriverStarts() {
        assertEquals("ok", new ChildJvm(folder).option("-Xint").option("-Xcheck:jni").run(FaultMeanwhile.class)
                .successfulOut());
        assertEquals("ok", withGreedyDriver().run(FaultMeanwhile.class).successfulOut());
    }

    @Test
    void shieldsTheDriversOfAChosenLoaderToo() {
        ChildJvm child = withGreedyDriver().property("kernlift.library", "libOpenCL.so.1");
        assertEquals("ok", child.run(FaultMeanwhile.class).successfulOut());
    }

    private ChildJvm withGreedyDriver() {
        return new ChildJvm(folder).option("-Xint")
                .drivers(new FakeDriver(folder).takeSignalsAt("clGetDeviceIDs").platform("Greedy"));
    }

    /** Divides by zero and dereferences null on two threads. The interpreter leaves both to signal handlers. */
    static final class FaultMeanwhile {
        private static volatile int zero;
        private static volatile int[] nothing;
        private static volatile boolean listed;
        private static volatile String verdict = "ok";

        public static void main(String[] arguments) throws InterruptedException {
            NativeLibrary.isLoaded();
            List<Thread> threads = List.of(new Thread(FaultMeanwhile::fault), new Thread(FaultMeanwhile::fault));
            threads.forEach(Thread::start);
            boolean found = Machine.platforms().length > 0;
            listed = true;
            for (Thread thread : threads) {
                thread.join();
            }
            System.out.print(found ? verdict : "no driver was started");
        }

        private static void fault() {
            do {
                try {
                    verdict = "100 / 0 gave " + 100 / zero;
                } catch (ArithmeticException expected) {
                    // As it should be.
                }
                try {
                    verdict = "null has the length " + nothing.length;
                } catch (NullPointerException expected) {
                    // As it should be.
                }
            } while (!listed);
        }
    }

    private static String list(ChildJvm child) {
        return child.run(ListDevices.class).successfulOut();
    }
}
