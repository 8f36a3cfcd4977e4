package dev.kernlift.internal.device;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FakeMachine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each reason for a missing GPU or driver, on a machine where OpenCL shows only a CPU. */
class MachineTest {
    private static final String HIDDEN = "]: OpenCL does not show the NVIDIA GPU 10de:2330 at 0000:01:00.0: ";

    @TempDir
    private Path root;
    private FakeMachine machine;

    static final class HiddenGpus {
        public static void main(String[] arguments) {
            Devices.hiddenGpus().forEach(System.out::println);
        }
    }

    static final class Examine {
        public static void main(String[] arguments) {
            for (String library : arguments) {
                System.load(library);
            }
            System.out.println(Devices.all().size() + " devices");
            Machine.examine(true).forEach(System.out::println);
        }
    }

    @BeforeEach
    void installACpuDriver() {
        machine = new FakeMachine(root).driver("cpu.icd", new FakeDriver(root).platform("Soft").cpu("Cpu"));
    }

    @Test
    void findsNothingAmissWithAShownGpuOrAServersDisplay() {
        machine.gpu(FakeMachine.NVIDIA, "nvidia").gpu(0x1a03, "ast").pciDevice(0x020000, FakeMachine.INTEL, "")
                .driver("nvidia.icd", nvidia().gpu("H100").vendor("NVIDIA Corporation", FakeMachine.NVIDIA));
        assertEquals("", hiddenGpus(machine.jvm()));
    }

    @Test
    void noKernelModule() {
        machine.gpu(FakeMachine.NVIDIA, "").gpu(FakeMachine.NVIDIA, "").gpu(FakeMachine.AMD, "vfio-pci");
        String findings = hiddenGpus(machine.jvm());
        assertContains(findings, "KL210" + HIDDEN + "no kernel module drives it", "modprobe nvidia",
                "held by the kernel module vfio-pci, and its OpenCL driver needs amdgpu");
        assertLacks(findings, "0000:02:00.0");
    }

    @Test
    void noDeviceNode() {
        machine.gpu(FakeMachine.NVIDIA, "nvidia");
        assertContains(hiddenGpus(machine.jvm()), "KL211" + HIDDEN, "/dev/nvidiactl does not exist", "--gpus all");
    }

    @Test
    void noPermissionOnTheNode() throws IOException {
        withNvidiaHardware().gpu(FakeMachine.INTEL, "i915");
        Path first = Files.setPosixFilePermissions(machine.node("nvidia0"), Set.of());
        Path second = Files.setPosixFilePermissions(machine.node("dri/renderD129"), Set.of());
        assertContains(hiddenGpus(machine.jvm().boundByPermissions()),
                "KL212" + HIDDEN + "this user may not read and write " + first, "read and write " + second);
    }

    @Test
    void noIcdFile() {
        assertContains(hiddenGpus(withNvidiaHardware().jvm()), "KL213" + HIDDEN + "no ICD file", "nvidia-opencl-icd");
    }

    @Test
    void blamesAGpuWithinReachRatherThanAGuests() {
        machine.gpu(FakeMachine.NVIDIA, "vfio-pci");
        assertContains(hiddenGpus(withNvidiaHardware().jvm()), "KL213", "0000:02:00.0");
    }

    @Test
    void icdFileNamesAMissingLibrary() {
        Path file = withNvidiaHardware().icdFile("nvidia.icd", "libnvidia-gone.so.1\n");
        assertContains(hiddenGpus(machine.jvm()),
                "KL220" + HIDDEN + file + " names libnvidia-gone.so.1, which is missing", "No such file");
        assertEquals(2, examine(machine.jvm()).split("KL220").length);
    }

    @Test
    void driverShowsNoGpu() {
        withNvidiaHardware().driver("nvidia.icd", nvidia());
        assertContains(hiddenGpus(machine.jvm()), "KL214" + HIDDEN, "loads, but lists no such device");
    }

    @Test
    void aSettingHidesTheGpu() {
        withNvidiaHardware().driver("nvidia.icd", nvidia().gpu("H100").vendor("NVIDIA", FakeMachine.NVIDIA));
        assertContains(hiddenGpus(machine.jvm().drivers()), "KL215" + HIDDEN, "unset OCL_ICD_VENDORS");
        assertContains(hiddenGpus(machine.jvm().property("kernlift.library", root.resolve("libfake.so"))),
                "KL215" + HIDDEN + "kernlift.library");
    }

    @Test
    void namesEachWayOfSavingAnIcdFileThatTheLoaderRejects() throws IOException {
        String library = nvidia().gpu("H100").install().toString();
        machine.icdFile("crlf.icd", library + "\r\n");
        machine.icdFile("bom.icd", "\uFEFF" + library + "\n");
        machine.icdFile("blank.icd", "\n" + library + "\n");
        machine.icdFile("comment.icd", "# ours\n" + library + "\n");
        machine.icdFile("it's spaced.icd", library + " \n");
        machine.icdFile("quoted.icd", '"' + library + "\"\n");
        machine.icdFile("wide.icd", ("\uFEFF" + library + "\r\n").getBytes(StandardCharsets.UTF_16LE));
        machine.icdFile("empty.icd", "");
        machine.icdFile("notepad.icd.txt", library);
        Files.setPosixFilePermissions(machine.icdFile("secret.icd", library), Set.of());
        assertContains(examine(machine.jvm().boundByPermissions()), "1 devices", "KL221",
                "crlf.icd has a carriage return", "bom.icd starts with a byte-order mark",
                "blank.icd starts with a blank line", "comment.icd starts with a comment",
                "spaced.icd has spaces", "it'\\''s spaced.icd'`", "quoted.icd has quotes",
                "wide.icd is saved as UTF-16",
                "empty.icd names no library", "notepad.icd.txt is ignored", "secret.icd cannot be read",
                "echo " + library + " | sudo tee " + root + "/etc/OpenCL/vendors/wide.icd");
    }

    @Test
    void acceptsWhatTheLoaderAccepts() {
        machine.icdFile("a.icd", new FakeDriver(root, "My Drivers [x86]/#1.so").platform("A").gpu("A").install() + "");
        machine.icdFile("b.icd", new FakeDriver(root, "b.so").platform("B").gpu("B").install() + "\n\nmore\r\n");
        assertEquals("3 devices\n", examine(machine.jvm()));
    }

    @Test
    void tellsBadDriversApart() throws IOException {
        byte[] narrow = Files.readAllBytes(FakeDriver.built("libfake_opencl.so"));
        narrow[4] = 1;
        machine.icdFile("narrow.icd", machine.file("narrow.so", narrow).toString());
        machine.icdFile("math.icd", "libm.so.6");
        machine.icdFile("text.icd", machine.file("text.so", "no library").toString());
        machine.icdFile("home.icd", "~/libx.so");
        machine.driver("idle.icd", new FakeDriver(root, "idle.so"));
        machine.driver("plain.icd", new FakeDriver(root, "plain.so").platform("Plain").withoutIcd().gpu("Gpu"));
        assertContains(examine(machine.jvm()), "1 devices",
                "KL223]: " + root + "/etc/OpenCL/vendors/narrow.icd", "narrow.so is 32-bit",
                "KL224]: " + root + "/etc/OpenCL/vendors/math.icd",
                "KL222]: " + root + "/etc/OpenCL/vendors/text.icd", "file too short",
                "the loader expands neither ~",
                "KL225]: " + root + "/etc/OpenCL/vendors/idle.icd", "CL_PLATFORM_NOT_FOUND_KHR",
                "KL226]: " + root + "/etc/OpenCL/vendors/plain.icd", "-Dkernlift.library=" + root + "/plain.so");
    }

    @Test
    void namesAVendorsVariableThatLeadsNowhere() {
        assertContains(examine(machine.jvm().variable("OCL_ICD_VENDORS", root.resolve("gone"))),
                "0 devices", "KL227", "is no folder of ICD files");
        assertContains(examine(machine.jvm().variable("OCL_ICD_VENDORS", root + "/etc/OpenCL/vendors\r")),
                "0 devices", "KL227", "has spaces or a line end around it");
        assertContains(examine(machine.jvm().drivers()),
                "0 devices", "KL227", "holds no ICD file", "unset OCL_ICD_VENDORS");
    }

    @Test
    void givesTheLinkErrorThatArisesOnlyInThisProcess() {
        machine.icdFile("demanding.icd", FakeDriver.built("new/libfake_demanding.so").toString());
        assertLacks(examine(machine.jvm()), "KL222");
        Path old = FakeDriver.built("old/libfake_runtime.so");
        assertContains(machine.jvm().run(Examine.class, old.toString()).successfulOut(),
                "KL222", "needs a newer libfake_runtime.so", "version `FAKE_RUNTIME_2' not found",
                "LD_PRELOAD=", "new/libfake_runtime.so");
    }

    private FakeMachine withNvidiaHardware() {
        machine.node("nvidiactl");
        return machine.gpu(FakeMachine.NVIDIA, "nvidia");
    }

    private FakeDriver nvidia() {
        return new FakeDriver(root, "libgreen.so").platform("NVIDIA CUDA");
    }

    private static String hiddenGpus(ChildJvm child) {
        return child.run(HiddenGpus.class).successfulOut();
    }

    private static String examine(ChildJvm child) {
        return child.run(Examine.class).successfulOut();
    }
}
