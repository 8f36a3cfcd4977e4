package dev.kernlift.slices;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrays that move between slices and between launches, in place and with overlapped copies. */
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

    @ParameterizedTest
    @CsvSource({"G1, false, 'ends, sums'", "G1, true, 'ends, sums'", "Parallel, false, 'ends, values, sums'"})
    void onlyG1LetsALongKernelReadALargeArrayInPlace(String collector, boolean onJdk25, String copied) {
        ChildJvm jvm = new ChildJvm(folder).option("-XX:-UseSerialGC").option("-XX:+Use" + collector + "GC")
                .option("-Xmx256m").option("-XX:-CheckJNICalls");
        assumeTrue(onJdk25 || Runtime.version().feature() != 21);
        assertEquals(copied + "\n",
                (onJdk25 ? jvm.runtime(Tools.folder("test.jdk25")) : jvm).run(LongReader.class).successfulOut());
    }
}
