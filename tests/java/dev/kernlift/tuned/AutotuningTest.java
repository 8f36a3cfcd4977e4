package dev.kernlift.tuned;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which schedule wins rests on the clock, so these tests ask only what holds for any winner. */
class AutotuningTest {
    @TempDir
    Path folder;

    /** Prints the builds, the launches that were timed, the different results and the place. */
    static final class Launches {
        public static void main(String[] args) throws InterruptedException {
            int n = 1 << 18;
            float[] in = new float[n];
            float[] out = new float[n];
            Arrays.fill(in, 0, n / 2, 0.3f);
            Set<Integer> results = new HashSet<>();
            int timed = 0;
            for (int launch = 0; launch < 60; launch++) {
                long waits = Kernlift.statistics().waits();
                Parallel.forEach(n, i -> out[i] = (in[i] * in[i] + i) / 3);
                timed += launch > 0 && Kernlift.statistics().waits() - waits > 1 ? 1 : 0;
                results.add(Arrays.hashCode(out));
                for (Thread thread : Thread.getAllStackTraces().keySet()) {
                    if (thread.getName().equals("kernlift-builder")) {
                        thread.join();
                    }
                }
            }
            System.out.print(Kernlift.statistics().builds() + " " + timed + " " + results + " "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }
    }

    private List<String> run(String tune, boolean fastMath) {
        return List.of(new ChildJvm(folder).property("kernlift.cache", folder.resolve("cache"))
                .property("kernlift.sharedMemory", false).property("kernlift.tune", tune)
                .property("kernlift.fastMath", fastMath).run(Launches.class).successfulOut().split(" "));
    }

    @Test
    void rivalsAreTimedOnceAndGiveTheSameBits() {
        List<String> untuned = run("none", false);
        assertEquals(List.of("1", "0", untuned.get(2), "CPU"), untuned);
        List<String> tuned = run("all", false);
        assertTrue(Integer.parseInt(tuned.get(0)) > 1 && Integer.parseInt(tuned.get(1)) >= 4, tuned.toString());
        assertEquals(untuned.subList(2, 4), tuned.subList(2, 4));
        assertEquals(untuned.subList(1, 4), run("all", false).subList(1, 4));
    }

    @Test
    void fastMathKeepsTheModelsChoice() {
        assertEquals(List.of("1", "0"), run("all", true).subList(0, 2));
    }
}
