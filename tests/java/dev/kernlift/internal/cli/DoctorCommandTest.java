package dev.kernlift.internal.cli;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Parallel;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.device.Machine;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FakeMachine;
import dev.kernlift.testing.FallsBack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorCommandTest {
    @TempDir
    private Path root;
    private FakeMachine machine;

    static final class Shadowing {
        public static void main(String[] files) {
            NativeLibrary.isLoaded();
            System.out.print(Machine.shadowing(files[0], files[1]).orElseThrow());
        }
    }

    static final class Launching {
        public static void main(String[] arguments) {
            int[] values = new int[8];
            Parallel.forEach(values.length, i -> values[i] = i);
        }
    }

    @BeforeEach
    void makeMachine() {
        machine = new FakeMachine(root);
    }

    @Test
    void passesAHealthyMachineAndChangesNothing() throws IOException {
        FakeDriver driver = new FakeDriver(root).platform("Green").gpu("H100").vendor("NVIDIA", FakeMachine.NVIDIA);
        machine.gpu(FakeMachine.NVIDIA, "nvidia").driver("nvidia.icd", driver).node("nvidiactl");
        Path home = Files.createDirectory(root.resolve("home"));
        String text = machine.jvm().variable("HOME", home).variable("XDG_CACHE_HOME", home).property("user.home", home)
                .property("java.io.tmpdir", home).variable("TMPDIR", home).runJar("doctor").successfulOut();
        assertContains(text, "0000:01:00.0: module nvidia", "libOpenCL.so.1", "nvidia.icd: " + root, "Green: OpenCL",
                "H100: ran a kernel, with Java's answer", "Verdict: 1 of 1 OpenCL devices work");
        assertLacks(text, "[KL", "Fix:");
        assertContains(driver.counters().log().toString(), "clEnqueueNDRangeKernel");
        try (Stream<Path> left = Files.list(home)) {
            assertEquals(List.of(), left.toList());
        }
    }

    @Test
    void givesEachFailingDeviceItsOwnFinding() {
        machine.driver("bad.icd", new FakeDriver(root).platform("Bad").gpu("Crasher").crashAt("clBuildProgram")
                .gpu("Liar").skipLaunches().gpu("Refuser").failBuilds("error: \"no\"\t\\"));
        ChildJvm.Result result = machine.jvm().runJar("doctor", "--json");
        assertEquals(Command.FAILURE, result.exitCode(), result.toString());
        assertContains(result.out(), "{\n  \"works\": false,\n  \"verdict\": \"No OpenCL device works.\"",
                "KL240", "building and running a kernel with " + root + "/libfake.so crashes", "SIGSEGV",
                "KL242", "the driver reports success, but work item 0 gave", "error: \\\"no\\\"\\u0009\\\\");
        assertContains(result.out(), "\"fix\": \"For ");
        assertLacks(result.out(), "\"works\": true");
    }

    @Test
    void namesTheDriverThatCrashesEveryListing() {
        machine.driver("bad.icd", new FakeDriver(root, "bad.so").crashAt("clGetPlatformIDs"))
                .driver("good.icd", new FakeDriver(root, "good.so").platform("Good").cpu("Cpu"));
        assertContains(failingDoctor(machine.jvm()), "KL240]: listing the devices of " + root + "/bad.so crashes",
                "KL230]: " + root + "/good.so runs kernels on Cpu",
                "Fix: Update that driver, or switch it off: `sudo mv " + root + "/etc/OpenCL/vendors/bad.icd");
    }

    @Test
    void passesWithACpuButSaysHowToGetTheGpu() {
        machine.gpu(FakeMachine.INTEL, "i915").driver("cpu.icd", new FakeDriver(root).platform("Soft").cpu("Cpu"))
                .node("dri/renderD128");
        assertContains(machine.jvm().runJar("doctor").successfulOut(), "KL213", "Verdict: 1 of 1",
                "Fix: Install Intel's GPU driver");
    }

    @Test
    void saysWhichCopyAnArmBoardLoadsAndWhichToUse() throws IOException {
        Path stub = new FakeDriver(root, "usr/lib/libOpenCL.so.1").install();
        Path otherStub = new FakeDriver(root, "usr/local/lib/libOpenCL.so").install();
        byte[] header = Files.readAllBytes(stub);
        header[4] = 1;
        Path narrow = machine.file("usr/lib/arm-linux-gnueabihf/libOpenCL.so", header);
        Path mali = new FakeDriver(root, "usr/lib/aarch64-linux-gnu/mali/libmali-bifrost.so").platform("ARM Platform")
                .withoutIcd().integratedGpu("Mali-G52").vendor("ARM", 0x74021000).install();
        machine.node("mali0");
        ChildJvm board = machine.jvm().variable("LD_LIBRARY_PATH", stub.getParent());
        assertContains(failingDoctor(board), "loader          " + stub, otherStub + ": shows no devices",
                "KL223]: " + narrow + " is 32-bit",
                "KL231]: " + mali + ", which no ICD file in force names, runs kernels on Mali-G52, but the library in "
                        + "use, " + stub + ", reports no platforms",
                "Fix: Start Java with -Dkernlift.library=" + mali);

        String cured = board.property("kernlift.library", mali).runJar("doctor").successfulOut();
        assertContains(cured, "Mali-G52: ran a kernel");
        assertLacks(cured, "[KL");
    }

    @Test
    void theFixIsForWhatKeepsKernelsFromRunningAndReadsAlone() {
        ChildJvm child = machine.jvm().property("kernlift.fallbak", "none");
        assertContains(failingDoctor(child), "KL400", "Fix: Install your GPU vendor's OpenCL driver");
        assertContains(failingDoctor(child.property("kernlift.device", "radeon")),
                "Fix: Install your GPU vendor's OpenCL driver");
        machine.driver("cpu.icd", new FakeDriver(root).platform("Soft").cpu("Cpu"));
        assertContains(child.runJar("doctor").successfulOut(), "Fix: kernlift.device names \"radeon\"", "(Cpu)");
    }

    @Test
    @FallsBack
    void namesAStubTheLoaderBehindItAndWhatPutsItFirst() {
        machine.driver("cpu.icd", new FakeDriver(root).platform("Soft").cpu("Cpu"));
        Path stub = new FakeDriver(root, "opt/sdk/libOpenCL.so.1").install();
        Path loader = new FakeDriver(root, "usr/lib/libOpenCL.so.1").platform("Soft").cpu("Cpu").install();
        ChildJvm child = machine.jvm().variable("LD_LIBRARY_PATH", stub.getParent());
        String report = failingDoctor(child);
        assertContains(report, "Fix: " + stub + " shows no OpenCL device, and hides " + loader,
                "because LD_LIBRARY_PATH has " + stub.getParent(),
                "Take " + stub.getParent() + " out of LD_LIBRARY_PATH", "-Dkernlift.library=" + loader);
        assertEquals(1, report.split("\\[KL").length - 1, report);

        String warning = child.run(Launching.class).err();
        assertContains(warning, "KL232", stub, loader);
        assertLacks(report + warning, "Install", "install ");

        // The real dynamic linker reads no fixture, so for the other reasons only the explanation is asked for.
        assertContains(machine.jvm().variable("LD_PRELOAD", stub).run(Shadowing.class, stub + "", loader + "").out(),
                "hides " + loader, "Take " + stub + " out of LD_PRELOAD");
        machine.file("etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n");
        Path sdk = machine.file("etc/ld.so.conf.d/00-sdk.conf", "# Stubs\n/opt/sdk\n");
        assertContains(machine.jvm().run(Shadowing.class, stub + "", loader + "").out(),
                "hides " + loader, "Take /opt/sdk out of " + sdk + " and run `sudo ldconfig`");
    }

    @Test
    void blamesNoDriverForAChildThatDoesNotStart() throws IOException {
        machine.driver("cpu.icd", new FakeDriver(root).platform("Soft").cpu("Cpu"));
        Path home = Files.createDirectory(root.resolve("runtime"));
        Files.createSymbolicLink(home.resolve("lib"), Path.of(System.getProperty("java.home"), "lib"));
        Files.createSymbolicLink(home.resolve("conf"), Path.of(System.getProperty("java.home"), "conf"));
        String withoutJava = failingDoctor(machine.jvm().property("java.home", home));
        machine.file("runtime/bin/java", "#!/bin/sh\nexit 3\n").toFile().setExecutable(true);
        String withBrokenJava = failingDoctor(machine.jvm().property("java.home", home));
        assertContains(withBrokenJava, "exit code 3");
        for (String report : List.of(withoutJava, withBrokenJava)) {
            assertContains(report, "KL243", home + "/bin/java", "could not try the drivers", "Fix: Let this process");
            assertLacks(report, "KL240", "crashes", "none was loaded", "No OpenCL device works");
        }
    }

    private static String failingDoctor(ChildJvm child) {
        ChildJvm.Result result = child.runJar("doctor");
        assertEquals(Command.FAILURE, result.exitCode(), result.toString());
        return result.out();
    }
}
