package dev.kernlift.parallel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Statistics;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The thread that has the JIT compile the way to a GPU starts only where it helps, and leaves no trace. */
class WarmUpTest {
    @TempDir
    static Path folder;

    static final class Scene {
        public static void main(String[] args) throws InterruptedException {
            int[] cells = new int[1000];
            Parallel.forEach(cells.length, i -> cells[i]++);
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread.getName().equals("kernlift-warm-up")) {
                    thread.join();
                }
            }
            Statistics totals = Kernlift.statistics();
            System.out.print(hasLoadedInterpreter() + " " + Arrays.stream(cells).sum() + " " + totals.launches() + " "
                    + totals.builds() + " " + totals.fallbacks() + " "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }

        /** The scene itself has no batch. */
        private static boolean hasLoadedInterpreter() {
            try {
                return ManagementFactory.getPlatformMBeanServer()
                        .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
                                "vmClassHierarchy", new Object[] {new String[0]},
                                new String[] {String[].class.getName()})
                        .toString().contains("dev.kernlift.internal.interpreter.Savepoint");
            } catch (JMException absent) {
                throw new AssertionError(absent);
            }
        }
    }

    private static ChildJvm onGpu(int processors) {
        return new ChildJvm(folder).drivers(new FakeDriver(folder).platform("Acme").gpu("Sound"))
                .property("kernlift.cache", "off").option("-XX:ActiveProcessorCount=" + processors);
    }

    @Test
    void itRunsBesideTheFirstLaunchAndLaunchesNothing() {
        ChildJvm.Result result = onGpu(4).run(Scene.class);
        assertEquals("true 1000 1 1 0 GPU", result.successfulOut());
        assertEquals("", result.err());
    }

    @Test
    void itDoesNotRunOnFewProcessorsOrACpuOrWhenItIsSwitchedOff() {
        assertEquals("false 1000 1 1 0 GPU", onGpu(2).run(Scene.class).successfulOut());
        assertEquals("false 1000 1 1 0 GPU",
                onGpu(4).property("kernlift.disable", "warm-up").run(Scene.class).successfulOut());
        assertEquals("false 1000 1 1 0 CPU", onGpu(4).drivers(new FakeDriver(folder).platform("Acme").cpu("Spare"))
                .run(Scene.class).successfulOut());
    }
}
