package dev.kernlift.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A slice of {@code scripts/soak}. It is too short to show a leak in memory, so it counts the driver's objects. */
class SoakTest {
    private static final int LOADERS = 6;

    @TempDir
    private Path folder;

    static final class Count {
        public static void main(String[] arguments) throws Exception {
            Threads.interrupt(200);
            Threads.dispose(400);
            Threads.launch(4_000);
            fillPool();
            Map<FakeCounters.Kind, Long> before = liveObjects();
            Threads.interrupt(200);
            Threads.dispose(400);
            Loaders.discardKernels(LOADERS);
            Loaders.discardKernlifts(2);
            Map<FakeCounters.Kind, Long> after = liveObjects();
            System.out.print(after.equals(before) ? "flat" : before + " became " + after);
        }

        /** With as many buffers as the loaders' kernels can hold at once, whenever the collector happens to run. */
        private static void fillPool() {
            List<Counter> held = Stream.generate(() -> new Counter(Counter.LARGE, true)).limit(LOADERS).toList();
            held.forEach(Counter::launch);
            held.forEach(Counter::dispose);
        }

        /** A class's programs are freed when the next class is met, so each count follows one more. */
        private static Map<FakeCounters.Kind, Long> liveObjects() throws Exception {
            Loaders.discardKernels(1);
            Usage.now();
            Map<FakeCounters.Kind, Long> live = new EnumMap<>(FakeCounters.Kind.class);
            for (FakeCounters.Kind kind : FakeCounters.Kind.values()) {
                live.put(kind, FakeCounters.ofThisJvm().live(kind));
            }
            return live;
        }
    }

    @Test
    void threadsAndLoadersLeaveNothingInTheDriver() {
        FakeDriver driver = new FakeDriver(folder).platform("Soak").gpu("Soak GPU");
        ChildJvm jvm = new ChildJvm(folder).drivers(driver).property("kernlift.fallback", "none");
        assertEquals("flat", jvm.run(Count.class).successfulOut());
        assertEquals(0, driver.counters().misuses());
    }

    @Test
    void aJvmEndsCleanlyWhateverTheDriverIsDoing() throws Exception {
        Exits.exit(3);
    }
}
