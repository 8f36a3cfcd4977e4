package dev.kernlift.slices;

import static dev.kernlift.testing.TextAssertions.assertContains;

import dev.kernlift.testing.ChildJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrays that move between slices and between launches, with shared buffers and with overlapped copies. */
class CollectorsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"G1, true", "Parallel, true", "Serial, true", "Z, true",
        "G1, false", "Parallel, false", "Serial, false", "Z, false"})
    void resultsAreRightWhileTheCollectorIsBusy(String collector, boolean sharesMemory) {
        ChildJvm jvm = new ChildJvm(folder).option("-XX:-UseSerialGC").option("-XX:+Use" + collector + "GC")
                .option("-Xmx768m").property("kernlift.sharedMemory", sharesMemory);
        assertContains(jvm.run(BusyHeap.class, "5000011", "12").successfulOut(), "all right");
    }
}
