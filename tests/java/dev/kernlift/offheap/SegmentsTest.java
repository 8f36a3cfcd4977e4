package dev.kernlift.offheap;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs tests/segments/Segments.java, which needs a later JDK than these tests are compiled for. */
class SegmentsTest {
    @TempDir
    Path folder;

    private ChildJvm jvm() {
        return new ChildJvm(folder).runtime(Tools.folder("test.jdk25")).property("kernlift.fallback", "none");
    }

    private static void play(ChildJvm jvm, String... scenes) {
        String source = Path.of(System.getProperty("test.root"), "tests/segments/Segments.java").toString();
        String printed = jvm.start(List.of("-cp", ChildJvm.jar().toString(), source), scenes).successfulOut();
        assertEquals(List.of(scenes), printed.lines().toList());
    }

    @Test
    void onAGpu() {
        play(jvm().option("-Xcheck:jni").drivers(new FakeDriver(folder).platform("Acme").gpu("Card")),
                "values", "exceptions", "refusals", "arenas", "closing", "resident", "dropped");
    }

    @Test
    void beyondTwoGigabytes() {
        play(jvm().option("-Xmx64m"), "large");
    }

    @Test
    @FallsBack
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aSegmentWithMissingMemoryRunsInJava() {
        play(jvm().property("kernlift.fallback", "all"), "overstated");
        play(jvm().property("kernlift.fallback", "all").property("kernlift.sharedMemory", "false"), "overstated");
    }

    @Test
    @FallsBack
    void inJava() {
        play(jvm().property("kernlift.device", "java"), "values", "exceptions", "arenas", "distant", "barriers");
    }

    @Test
    @FallsBack
    void onlyLaunchesThatMayReachAConfinedArenaStayOnItsThread() {
        play(jvm().property("kernlift.device", "java").option("-XX:ActiveProcessorCount=4"), "unconfined", "indirect",
                "monitors");
    }
}
