package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Threads launch and store on disjoint random elements, and must leave what plain Java leaves, whichever way the data
 * travels. {@code -Dtest.seed=N} tries other boards.
 */
class DisjointStoresTest {
    private static final long SEED = Long.getLong("test.seed", 1);

    @TempDir
    static Path folder;

    private static void assertSameAsJava(ChildJvm jvm, int largest) {
        assertEquals("same as Java\n", jvm.run(Owners.class, Long.toString(SEED), "" + largest).successfulOut());
    }

    @Test
    void throughStagingMemory() {
        assertSameAsJava(new ChildJvm(folder).property("kernlift.sharedMemory", false), 400_000);
    }

    @Test
    void throughSharedBuffers() {
        assertSameAsJava(new ChildJvm(folder), 50_000);
    }

    @Test
    void onArraysThatAreLargeEnoughToStayInPlace() {
        assertSameAsJava(new ChildJvm(folder).option("-XX:-UseSerialGC").option("-XX:+UseG1GC").option("-Xmx256m"),
                600_000);
    }

    @Test
    void whereCopiesOverlapTheWork() {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Roomy").computeUnits(2);
        assertSameAsJava(new ChildJvm(folder).drivers(driver), 2_000_000);
    }
}
