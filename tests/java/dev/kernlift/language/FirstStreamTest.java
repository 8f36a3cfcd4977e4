package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The classes that stand in for streams are Kernlift's own, so nobody can tell when they are initialised. */
class FirstStreamTest {
    static final class Program {
        public static void main(String[] args) {
            int[] sums = new int[5];
            String plan = Kernlift.explain(() -> Parallel.forEach(5, i -> sums[i] = IntStream.range(0, i).sum()));
            System.out.print("sum " + sums[4] + " on "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place() + "\n" + plan);
        }
    }

    @Test
    void theFirstStreamOfAProcessNeedsNoRestart(@TempDir Path folder) {
        String out = new ChildJvm(folder).run(Program.class).successfulOut();
        assertContains(out, "sum 6 on CPU");
        assertLacks(out, "a restart");
    }
}
