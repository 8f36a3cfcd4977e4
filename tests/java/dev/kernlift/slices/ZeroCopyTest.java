package dev.kernlift.slices;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Large arrays that a device which shares the host's memory works on where they are, however long it runs. */
class ZeroCopyTest {
    private static final int INVALID_COMMAND_QUEUE = -36;
    private static final String NOTHING = "in [], out []";
    private static final String EVERYTHING = "in [both, input], out [both, output]";

    @TempDir
    Path folder;

    private ChildJvm jvm(String collector, FakeDriver driver) {
        assumeTrue(Runtime.version().feature() < 21, "this JDK may move any array");
        return new ChildJvm(folder).drivers(driver).option("-XX:-UseSerialGC").option("-XX:+Use" + collector + "GC")
                .option("-Xmx256m").option("-XX:-CheckJNICalls");
    }

    private FakeDriver cpu() {
        return new FakeDriver(folder).platform("Acme").cpu("Near").computeUnits(2);
    }

    private FakeDriver integratedGpu() {
        return new FakeDriver(folder).platform("Acme").integratedGpu("Beside").computeUnits(2);
    }

    private static List<String> play(ChildJvm jvm, String... plays) {
        return jvm.run(BitCounts.class, plays).successfulOut().lines().toList();
    }

    @Test
    @FallsBack
    void aCpuCopiesNothingUnderG1() {
        assertEquals(List.of(NOTHING, "[Java, device, lost [both, output]]"),
                play(jvm("G1", cpu()), "copies", "failures"));
    }

    @Test
    void arraysThatTheCollectorMayMoveAreCopied() {
        assertEquals(List.of(EVERYTHING), play(jvm("Parallel", cpu()), "copies"));
        assertEquals(List.of(EVERYTHING), play(jvm("G1", cpu()).runtime(Tools.folder("test.jdk25")), "copies"));
    }

    @Test
    @FallsBack
    void anIntegratedGpuCopiesOnlyWhatAFailureCouldSpoil() {
        assertEquals(List.of("in [both], out [both]", "3 maps, 3 unmaps, 0 copies", "[Java, device]"),
                play(jvm("G1", integratedGpu()), "copies", "calls", "failures"));
    }

    @Test
    @FallsBack
    void anIntegratedGpuSharesItsBuffersWhereArraysMayMove() {
        assertEquals(List.of(EVERYTHING, "4 maps, 4 unmaps, 0 copies", "[Java, device]"),
                play(jvm("Parallel", integratedGpu()), "copies", "calls", "failures"));
    }

    @Test
    void anArrayIsNotGivenBackUntilTheKernelIsOverAndIsNamedIfNothingRunsAgain() {
        FakeDriver driver = cpu().hastyWaits()
                .failFrom("clFinish", SlowOutput.FIRST_FAILED_WAIT, INVALID_COMMAND_QUEUE);
        assertEquals("[output] are partly overwritten: output; 0 elements changed afterwards",
                jvm("G1", driver).property("kernlift.disable", "proofs,permute,block,vectorize")
                        .run(SlowOutput.class).successfulOut().strip());
    }

    @Test
    void sharingCanBeSwitchedOff() {
        assertEquals(List.of(EVERYTHING),
                play(jvm("G1", integratedGpu()).property("kernlift.sharedMemory", false), "copies"));
    }
}
