package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fallback chain on machines that the fake driver plays. */
class FallbackTest {
    private static final int INVALID_OPERATION = -59;

    @TempDir
    Path folder;

    private ChildJvm machine(FakeDriver... drivers) {
        return new ChildJvm(folder).drivers(drivers).property("kernlift.cache", "off");
    }

    private FakeDriver driver() {
        return new FakeDriver(folder).platform("Acme");
    }

    /** Checks that all three kernels had the same fate, and gives the error output. */
    private static String assertEach(String line, ChildJvm.Result result) {
        assertEquals((line + "\n").repeat(3), result.successfulOut(), result.err());
        return result.err();
    }

    private static void assertOneWarning(String err, String... parts) {
        assertEquals(1, err.lines().filter(line -> line.startsWith("WARNING")).count(), err);
        assertFalse(err.contains("\tat "), err);
        Sandbox.assertContains(err, parts);
    }

    private FakeDriver threeBadDevices() {
        return new FakeDriver(folder).platform("NVIDIA CUDA").gpu("GeForce").driverVersion("340.1")
                .failBuilds("ptxas error: out of registers")
                .platform("Intel").integratedGpu("HD Graphics").extensions().cpu("Core").loseKernels();
    }

    @Test
    void aHealthyRunPrintsNothingAndStartsNoLogger() {
        ChildJvm.Result result = machine(driver().cpu("Spare").gpu("Fast")).option("-Xlog:class+load:file=loaded.txt")
                .run(Increments.class);
        assertEquals("", assertEach("AUTO>AUTO GPU sum=64.0 [] GPU[]", result));
        assertFalse(read("loaded.txt").contains("java.util.logging.LogManager"));
    }

    @Test
    @FallsBack
    void threeDevicesFailInTurnForThreeReasonsAndAreNotAskedAgain() {
        FakeDriver driver = threeBadDevices();
        String err = assertEach("AUTO>AUTO JTP sum=64.0 [] GPU[300] GPU[150] CPU[301] THREAD_POOL[]",
                machine(driver).run(Increments.class));
        assertOneWarning(err, "Increments runs on the Java thread pool", "GeForce", "340.1", "out of registers",
                "HD Graphics", "KL150 Increments.java:", "Core", "KL301");
        // Two devices build, each at most a tuned and a plain variant. Asking for every kernel would make six.
        long builds = driver.counters().log().stream().filter(call -> call.startsWith("clBuildProgram")).count();
        assertTrue(builds >= 2 && builds <= 4, builds + " builds");
    }

    @Test
    void fallbackDevicesTriesThemAllAndThrowsWithTheRecord() {
        String err = assertEach("threw sum=0.0 [] GPU[300] GPU[150] CPU[301]",
                machine(threeBadDevices()).property("kernlift.fallback", "devices").run(Increments.class));
        Sandbox.assertContains(err, "kernlift.fallback=devices", "out of registers", "did not run on Core");
        assertFalse(err.contains("WARNING"), err);
    }

    @Test
    void fallbackNoneThrowsAtTheFirstFailureEachTime() {
        assertEach("threw sum=0.0 [] GPU[300]", machine(driver().gpu("Old").failBuilds("no").cpu("Spare"))
                .property("kernlift.fallback", "none").run(Increments.class));
    }

    @Test
    void aLackOfMemoryIsNotHeldAgainstTheDevice() {
        FakeDriver driver = driver().gpu("Busy").fail("clEnqueueNDRangeKernel", FakeDriver.OUT_OF_RESOURCES);
        String err = assertEach("AUTO>AUTO CPU sum=64.0 [] GPU[303] CPU[]",
                machine(driver.cpu("Spare")).run(Increments.class));
        assertOneWarning(err, "runs on Spare", "Busy", "CL_OUT_OF_RESOURCES");
        List<String> calls = driver.counters().log();
        int firstSuccess = calls.indexOf("clEnqueueNDRangeKernel");
        assertTrue(calls.lastIndexOf("clEnqueueNDRangeKernel " + FakeDriver.OUT_OF_RESOURCES) > firstSuccess);
    }

    @Test
    void resultsThatWentWithADeviceAreNamed() {
        ChildJvm.Result result = machine(driver().gpu("Dying").fail("clEnqueueReadBuffer", INVALID_OPERATION))
                .run(Increments.class, "explicit");
        assertTrue(result.successfulOut().startsWith("threw sum=0.0 [304"), result.toString());
        Sandbox.assertContains(result.err(), "must be filled again: values");
    }

    @Test
    void aGpuThatOpenClDoesNotShowIsMentionedUnlessTheCpuWasChosen() throws IOException {
        Path card = Files.createDirectories(folder.resolve("sys/bus/pci/devices/0000:01:00.0"));
        Files.writeString(card.resolve("class"), "0x030000\n");
        Files.writeString(card.resolve("vendor"), "0x10de\n");
        Files.writeString(card.resolve("device"), "0x2330\n");
        ChildJvm.Result unasked = machine(driver().cpu("Spare")).run(Increments.class);
        assertTrue(unasked.successfulOut().matches("(AUTO>AUTO CPU sum=64.0 \\[2\\d\\d] CPU\\[]\n){3}"), unasked.out());
        assertOneWarning(unasked.err(), "runs on Spare", "NVIDIA");
        assertEquals("", assertEach("AUTO>AUTO CPU sum=64.0 [] CPU[]",
                machine(driver().cpu("Spare")).property("kernlift.device", "cpu").run(Increments.class)));
    }

    @Test
    @FallsBack
    void withNoOpenClTheAnswerComesWithTheReason() {
        ChildJvm.Result result = machine().run(Increments.class);
        assertTrue(result.successfulOut().matches("(AUTO>AUTO JTP sum=64.0 \\[450, 2.*] THREAD_POOL\\[]\n){3}"),
                result.out());
        assertOneWarning(result.err(), "runs on the Java thread pool", "KL450", "doctor");
        assertTrue(machine().property("kernlift.fallback", "none").run(Increments.class).out()
                .startsWith("threw sum=0.0 [450"));
        assertTrue(machine().property("com.aparapi.executionMode", "gpu,seq").run(Increments.class).out()
                .startsWith("JTP>JTP JTP sum=64.0 [450"));
    }

    @Test
    void choosingJavaIsNoFallbackAndStartsNoDriver() {
        assertEquals("", assertEach("AUTO>AUTO JTP sum=64.0 [] THREAD_POOL[]",
                machine(new FakeDriver(folder).crashAt("*").platform("Acme").gpu("Fatal"))
                        .property("kernlift.device", " Java ").property("kernlift.fallback", "none")
                        .run(Increments.class)));
    }

    @Test
    @FallsBack
    void aDeviceSettingThatMatchesNothingListsTheChoices() {
        String err = assertEach("AUTO>AUTO JTP sum=64.0 [402] THREAD_POOL[]",
                machine(driver().cpu("Spare")).property("kernlift.device", "radeon").run(Increments.class));
        assertOneWarning(err, "radeon", "Spare");
    }

    @Test
    @FallsBack
    void theModePropertyGivesTheStartAndTheOrder() {
        ChildJvm.Result result = machine(driver().gpu("Old").failBuilds("no"))
                .property("com.aparapi.executionMode", " Gpu , fpga,cpu,SEQ,").run(Increments.class);
        Sandbox.assertContains(assertEach("GPU>SEQ SEQ sum=64.0 [451] GPU[300] SEQUENTIAL[]", result),
                "KL454", "\"fpga\"", "JTP and SEQ");
    }

    @Test
    void theLogLevelPropertySilencesTheWarning() {
        assertEquals("", machine().property("com.aparapi.logLevel", "severe ").run(Increments.class).err());
    }

    @Test
    void theReportingPropertiesPrintWhatTheySay() throws IOException {
        ChildJvm jvm = machine(driver().gpu("Fast"));
        for (String name : List.of("enableShowGeneratedOpenCL", "enableExecutionModeReporting", "dumpFlags",
                "dumpProfileOnExecution", "dumpProfilesOnExit", "enableProfiling", "enableProfilingCSV",
                "enable.PUTFIELD", "useAgent", "noSuchProperty")) {
            jvm.property("com.aparapi." + name, true);
        }
        ChildJvm.Result result = jvm.run(Increments.class, "explicit");
        String out = result.successfulOut();
        assertEquals("", result.err());
        Sandbox.assertContains(out, "com.aparapi.enableProfiling=true", "GPU[] W:values X:run", "Mean times");
        assertEquals(1, out.lines().filter(line -> line.contains("kernel void")).count(), out);
        assertEquals(3, out.lines().filter(line -> line.endsWith("Increments ran on Acme<GPU>, mode AUTO")).count());
        assertEquals(4, out.lines().filter(line -> line.contains("OPENCL_COMPILED")).count());
        try (Stream<Path> files = Files.list(folder)) {
            Path csv = files.filter(file -> file.toString().endsWith(".csv")).findFirst().orElseThrow();
            assertEquals(7, Files.readAllLines(csv).size());
        }
    }

    private String read(String file) {
        try {
            return Files.readString(folder.resolve(file));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
