package dev.kernlift.slices;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large arrays that a GPU copies directly. A pin shows as a buffer of the driver's for each of its pieces. */
class PinningTest {
    private static final int NVIDIA = 0x10de;
    private static final int OWN_JDK = 0;

    @TempDir
    Path folder;

    private FakeDriver driver;

    @BeforeEach
    void makeDriver() {
        assumeTrue(Runtime.version().feature() != 21, "this JDK pins nothing");
        driver = new FakeDriver(folder).platform("Acme").gpu("Far").computeUnits(2).vendor("NVIDIA", NVIDIA);
    }

    private ChildJvm jvm() {
        return new ChildJvm(folder).drivers(driver).option("-XX:-UseSerialGC").option("-XX:+UseG1GC")
                .option("-XX:-CheckJNICalls");
    }

    private ChildJvm jvm(int jdk) {
        return jdk == OWN_JDK ? jvm() : jvm().runtime(Tools.folder("test.jdk" + jdk));
    }

    @ParameterizedTest
    @ValueSource(strings = {"implicit", "explicit"})
    void anArrayIsPinnedForItsThirdTrip(String mode) {
        assertEquals("[0, 4, 0]\n", jvm().run(Pins.class, mode).successfulOut());
    }

    @Test
    void collectedArraysAreReleasedAndOthersTakeTheirPlace() {
        assertEquals("claimed true\nreleased 4\n[0, 4]\n",
                jvm().run(Pins.class, "replace").successfulOut());
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:-UseG1GC -XX:+UseParallelGC", "-XX:G1HeapRegionSize=32m", "-XX:+CheckJNICalls",
        "-Dkernlift.disable=pin", "-D" + Pins.CLAIM + "=true", "--limit-modules=java.logging"})
    void nothingIsPinnedWhereAPinCouldGoStale(String options) {
        ChildJvm jvm = jvm();
        for (String option : options.split(" ")) {
            jvm.option(option);
        }
        assertEquals("[0, 0, 0]\n", jvm.run(Pins.class, "implicit").successfulOut());
    }

    @Test
    void jdk21PinsNothing() {
        assertEquals("[0, 0, 0]\n", jvm(21).run(Pins.class, "implicit").successfulOut());
    }

    @Test
    void anArrayThatMovesLosesItsPin() {
        assertEquals("released\n", jvm(25).option("-Xmx400m").run(Pins.class, "move").successfulOut());
    }

    @ParameterizedTest
    @ValueSource(ints = {OWN_JDK, 25})
    void theCollectorDoesNotWaitForADirectCopy(int jdk) {
        driver.hangAt("clEnqueueWriteBuffer", Pins.HANGING_WRITE);
        assertEquals("pinned true, collected true\n", jvm(jdk).run(Pins.class, "hang").successfulOut());
    }

    @Test
    void aFailedDirectCopyCostsOnlyAnArrayThatIsAlsoRead() {
        assertEquals("THREAD_POOL\nlost [values]\n", jvm().run(Pins.class, "failure").successfulOut());
    }
}
