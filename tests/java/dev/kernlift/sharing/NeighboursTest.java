package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What launches must not do to the rest of the JVM. */
class NeighboursTest {
    @TempDir
    Path folder;

    private ChildJvm jvm() {
        return new ChildJvm(folder).option("-XX:-UseSerialGC").option("-XX:+UseG1GC").option("-Xmx256m")
                .property("kernlift.fallback", "none");
    }

    private static String play(ChildJvm jvm, String name) {
        return jvm.run(Neighbours.class, name).successfulOut().strip();
    }

    /** With no retries, an allocation fails as soon as a critical region holds off the collection that it needs. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noLaunchHoldsOffTheCollector(boolean sharesMemory) {
        assertEquals("done", play(jvm().option("-XX:+IgnoreUnrecognizedVMOptions")
                .option("-XX:+UnlockDiagnosticVMOptions").option("-XX:GCLockerRetryAllocationCount=0")
                .property("kernlift.sharedMemory", sharesMemory), "allocate"));
    }

    @Test
    void droppedKernelsAreFreedWithoutFullCollections() {
        assertEquals("0 full collections", play(jvm(), "drop"));
    }

    @Test
    void aReductionLeavesNothingThatSplitsTheHeap() {
        assertEquals("sum 3", play(jvm(), "reduce"));
    }

    @Test
    void aLongLaunchRunsInPartsBesideShortOnes() {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").cpu("Shared").computeUnits(2);
        assertEquals("right true, cut true", play(jvm().drivers(driver), "cut"));
    }
}
