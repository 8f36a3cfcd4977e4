package dev.kernlift.internal.launch;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Devices that fail, fall short or run out, played by the fake driver. */
class DeviceFailureTest {
    private static final int BUILD_PROGRAM_FAILURE = -11;
    private static final int INVALID_COMMAND_QUEUE = -36;
    private static final int INVALID_BINARY = -42;
    private static final int INVALID_KERNEL_ARGS = -52;
    private static final int INVALID_WORK_GROUP_SIZE = -54;
    private static final int DEVICE_GLOBAL_MEMORY = 0x101F;

    @TempDir
    Path folder;

    private FakeDriver acme() {
        return new FakeDriver(folder).platform("Acme");
    }

    private ChildJvm jvm(FakeDriver driver) {
        return new ChildJvm(folder).drivers(driver).property("kernlift.cache", "off");
    }

    private String play(String scene, FakeDriver driver) {
        return jvm(driver).run(Scenes.class, scene).successfulOut();
    }

    private List<Path> filesIn(Path parent, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(parent)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyCallMayFailWithoutAWrongAnswerOrALeak(boolean sharesMemory) {
        FakeDriver driver = acme();
        for (int i = 0; i < Sweep.DEVICES; i++) {
            driver = sharesMemory ? driver.cpu("Shared " + i) : driver.gpu("Separate " + i);
        }
        String out = jvm(driver).run(Sweep.class).successfulOut();
        assertContains(out, "clCreateContext", "clCreateProgramWithSource", "clBuildProgram", "clCreateKernel",
                "clCreateCommandQueue", "clCreateBuffer",
                "implicit [DONE, FAILED_LASTING, FAILED_PASSING]\n",
                "explicit [DONE, FAILED_LASTING, FAILED_PASSING, LOST]\n");
    }

    @Test
    void aFailureAmidALongDownloadNamesTheUnfinishedArrays() {
        assertEquals("some losses\n", play("failsWhileDownloading", acme().gpu("Tiny").maxBufferBytes(4096)));
    }

    @Test
    void resultsThatWentWithADeviceAreAnException() {
        assertEquals("lost [values]\n", play("lossThroughTheChain", acme().gpu("Doomed")));
    }

    @Test
    void brokenCompilersAreExplainedOnceAndTheNextDeviceRuns() throws IOException {
        FakeDriver driver = acme()
                .gpu("Refuser").computeUnits(9).driverVersion("8.15.10").failBuilds(
                        "warning: old\n<source>:{{values_[}}:7: error: no \u00e9 division\n"
                                + "\"k.cl\", line {{values_[}}: note: here\n")
                .gpu("Forgetter").computeUnits(8).driverVersion("9.17").loseKernels().cpu("Spare");
        String out = play("throughTheChain", driver);
        assertTrue(out.startsWith("Spare"), out);
        assertContains(out, "[4.0, 4.0, 4.0, 4.0]", "KL300", "driver 8.15.10", "CL_BUILD_PROGRAM_FAILURE",
                "warning: old", "error: no \u00e9 division", "KL301", "driver 9.17", "it has no kernels");
        assertTrue(out.matches("(?s).*division\\s+from \\S+Halver.run\\(Scenes.java:\\d+\\).*here\\s+from .*"), out);

        List<Path> sources = filesIn(folder, ".cl");
        assertEquals(2, sources.size());
        for (Path source : sources) {
            assertContains(out, source);
            assertContains(Files.readString(source), "kernel void");
            assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(source)));
        }
        assertEquals(1, driver.counters().log().stream().filter("clCreateKernel"::equals).count());
    }

    @Test
    void aDriverThatHasCrashedIsNotTakenForABrokenCompiler() {
        FakeDriver driver = acme().gpu("Crashed").computeUnits(9).fail("clBuildProgram", -9999).gpu("Spare");
        String out = play("throughTheChain", driver);
        assertTrue(out.startsWith("Spare"), out);
        assertContains(out, "[4.0, 4.0, 4.0, 4.0]", "KL302", "has crashed on the GPU", "Restart the program");
    }

    @Test
    void whatADeviceLacksIsFoundBeforeBuildingOrWorkedAround() {
        FakeDriver driver = acme().gpu("Poor").extensions().maxBufferBytes(4096).inexactFloats()
                .gpu("Old").openClVersion("1.1").gpu("Narrow").kernelGroupLimit(8)
                .gpu("Dead").fail("clFinish", INVALID_COMMAND_QUEUE)
                .gpu("Picky").fail("clEnqueueNDRangeKernel", INVALID_WORK_GROUP_SIZE);
        String out = play("limits", driver);
        assertContains(out, "doubles: FAILED_LASTING [Scenes.java:", "KL150", "buffer: FAILED_PASSING", "KL154",
                "first inexact: DONE [error[KL305]", "second inexact: DONE []", "old: DONE []",
                "narrow: DONE []", "halved 4.0", "picky: FAILED_PASSING [error[KL306]", "CL_INVALID_WORK_GROUP_SIZE",
                "dead: FAILED_LASTING [error[KL302]: clFinish returned CL_INVALID_COMMAND_QUEUE");
    }

    @Test
    void aTunedVariantThatFailsGivesWayToThePlainOne() {
        FakeDriver driver = acme().gpu("Unbuildable").failOnly("clBuildProgram", 1, BUILD_PROGRAM_FAILURE)
                .gpu("Unlaunchable").failOnly("clEnqueueNDRangeKernel", 1, INVALID_KERNEL_ARGS);
        assertContains(play("tunedFails", driver), "Unbuildable first: DONE [error[KL307]",
                "Unbuildable second: DONE []", "Unlaunchable first: DONE [error[KL307]", "CL_INVALID_KERNEL_ARGS",
                "Unlaunchable second: DONE []");
    }

    @Test
    void explicitResultsMoveToAnotherDevice() {
        assertEquals("[2.0, 2.0, 2.0, 2.0]\n", play("moves", acme().gpu("One").gpu("Two")));
    }

    @Test
    void launchesShareTheirResourcesAndUndisposedKernelsFreeTheirs() {
        assertEquals("""
                implicit: 2 buffers, 1 context, 1 build
                repeat: [clEnqueueWriteBuffer, clEnqueueNDRangeKernel, clEnqueueReadBuffer, clFinish]
                undisposed: freed
                """, play("holds", acme().gpu("Small").int64(DEVICE_GLOBAL_MEMORY, 16 << 20)));
    }

    @Test
    void idleBuffersAreFreedBeforeGivingUpOnMemory() {
        String out = play("runsShortOfMemory",
                acme().gpu("Full").failOnly("clCreateBuffer", 3, FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE));
        assertContains(out, "with idle buffers: DONE []", "buffers gained: 0",
                "with none: FAILED_PASSING [error[KL303]",
                "clCreateBuffer returned CL_MEM_OBJECT_ALLOCATION_FAILURE", "with a dropped kernel: DONE []");
        assertLacks(out, "KL304");
    }

    @Test
    void builtProgramsAreCachedForOneDriverVersion() throws IOException {
        Path cache = folder.resolve("my cache");
        String fromSource = "4.0 [clCreateProgramWithSource]\n";
        assertEquals(fromSource, build(acme().gpu("Kept"), cache));
        assertEquals("4.0 [clCreateProgramWithBinary]\n", build(acme().gpu("Kept"), cache));
        assertEquals("4.0 [clCreateProgramWithBinary, clCreateProgramWithSource]\n",
                build(acme().gpu("Kept").fail("clCreateProgramWithBinary", INVALID_BINARY), cache));
        assertEquals(fromSource, build(acme().gpu("Kept").driverVersion("2.0"), cache));
        assertEquals(2, filesIn(cache, ".klbin").size());
    }

    private String build(FakeDriver driver, Path cache) {
        return jvm(driver).property("kernlift.cache", cache).run(Scenes.class, "builds").successfulOut();
    }
}
