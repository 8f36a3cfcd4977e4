package dev.kernlift.sharing;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A GPU that the system resets under a long kernel, played by the fake driver. */
class WatchdogTest {
    @TempDir
    Path folder;

    /** The child JVM. Each argument is a launch: the number of items, and of the steps that each takes. */
    static final class Walk extends Kernel {
        int[] ends;
        int steps;

        @Override
        public void run() {
            ends[getGlobalId()] += walk(getGlobalId());
        }

        int walk(int from) {
            int place = from;
            for (int step = 0; step < steps; step++) {
                place = (place ^ place >> 7) * 31 + step;
            }
            return place;
        }

        private static int commands() {
            return Collections.frequency(FakeCounters.ofThisJvm().log(), "clEnqueueNDRangeKernel");
        }

        public static void main(String[] launches) {
            Walk kernel = new Walk();
            for (String launch : launches) {
                kernel.ends = new int[Integer.parseInt(launch.split("x")[0])];
                kernel.steps = Integer.parseInt(launch.split("x")[1]);
                int before = commands();
                kernel.execute(kernel.ends.length);
                int commands = commands() - before;
                Execution record = Kernlift.lastExecution(kernel).orElseThrow();
                boolean isRight =
                        IntStream.range(0, kernel.ends.length).allMatch(i -> kernel.ends[i] == kernel.walk(i));
                System.out.println(isRight + " " + (record.ranOn().orElseThrow().place().isOpenCl() ? "GPU" : "Java")
                        + " " + (commands > 1 ? "parts" : commands));
            }
        }
    }

    private ChildJvm.Result play(String... launches) {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Display").computeUnits(2).resetAtWait(1);
        return new ChildJvm(folder).drivers(driver).run(Walk.class, launches);
    }

    @Test
    @FallsBack
    void aResetIsNamedAndTheNextLaunchRunsInParts() {
        ChildJvm.Result result = play("65536x100", "65536x100");
        assertEquals("true Java 1\ntrue GPU parts\n", result.successfulOut());
        assertContains(result.err(), "KL311", "watchdog that stops long kernels", "CL_OUT_OF_RESOURCES");
    }

    @Test
    @FallsBack
    void whatCannotBeCutIsNotSubmittedAgainWhileShorterWorkIs() {
        assertEquals("true Java 1\ntrue Java 0\ntrue GPU 1\n", play("64x9000", "64x9000", "64x10").successfulOut());
    }
}
