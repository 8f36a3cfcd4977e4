package dev.kernlift.internal.cli;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevicesCommandTest {
    private static final int DEVICE_NAME = 0x102B;

    @TempDir
    private Path folder;

    @Test
    void showsWhatDecidesWhetherKernelsRun() {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").cpu("Spare").integratedGpu("Old")
                .driverVersion("9.17").openClVersion("1.1").extensions().inexactFloats().maxBufferBytes(192 << 20)
                .localMemoryBytes(1536).maxGroupSize(64);
        String text = new ChildJvm(folder).drivers(driver).runJar("devices", "-Dkernlift.device=OLD,spaer")
                .successfulOut().replaceAll(" +", " ");
        assertContains(text.substring(0, text.indexOf("Spare")), "OpenCL devices: 2", "tried as number 1",
                "driver 9.17", "OpenCL C 1.1", "unified; largest buffer 192 MiB; local 1.5 KiB", "up to 64 items",
                "doubles no", "64-bit atomics no", "no denormals; Kernlift corrects its division and sqrt");
        assertContains(text.substring(text.indexOf("Spare")), "kernlift.device leaves it out", "doubles yes", "KL402");
    }

    @Test
    void keepsADriversTextAsText() {
        FakeDriver driver = new FakeDriver(folder).platform("A \"B\"\\\n\u001b[2J\ud83d\ude00").gpu("")
                .bytes(DEVICE_NAME, new byte[] {'G', (byte) 0xAE, '{', '}', '%', 's', 0});
        ChildJvm child = new ChildJvm(folder).drivers(driver);
        assertContains(child.runJar("devices", "--json").successfulOut(), "\"name\": \"G\\ufffd{}%s\",",
                "\"platform\": \"A \\\"B\\\"\\\\\\n\\u001b[2J\\ud83d\\ude00\",", "\"doubles\": true,",
                "\"findings\": []");
        assertLacks(child.runJar("devices").successfulOut(), "\u001b");
    }

    @Test
    void saysWhyThereAreNone() {
        ChildJvm.Result result = new ChildJvm(folder).withoutOpenCl().property("kernlift.devise", 1).runJar("devices");
        assertContains(result.successfulOut(), "OpenCL devices: none", "KL202", "KL400");
        assertEquals("", result.err());
    }

    @Test
    void failsWhenADriverHangs() {
        FakeDriver driver = new FakeDriver(folder).hangAt("clGetDeviceIDs").platform("Stuck");
        ChildJvm.Result result = new ChildJvm(folder).drivers(driver).runJar("devices", "--timeout", "1");
        assertEquals(Command.FAILURE, result.exitCode());
        assertContains(result.out(), "KL241]: listing the devices hangs: it gave no answer within 1 s");
    }

    @Test
    void failsWhenItCannotProbe() {
        Path gone = folder.resolve("gone");
        ChildJvm.Result result = new ChildJvm(folder).property("java.io.tmpdir", gone).property("user.home", gone)
                .property("user.dir", gone).variable("XDG_RUNTIME_DIR", gone).runJar("devices");
        assertEquals(Command.FAILURE, result.exitCode());
        assertContains(result.out(), "KL243", gone);
    }
}
