package dev.kernlift.parallel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The primitives' kernels for groups, on the GPUs that the fake driver plays, and GPUs that fail. */
class PrimitivesOnGpusTest {
    @TempDir
    static Path folder;

    static final class Scenes {
        private static final PrimitiveChecks CHECKS = new PrimitiveChecks(() -> {
            if (Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place() != Attempt.Place.GPU) {
                throw new AssertionError(Kernlift.lastExecution().orElseThrow().toString());
            }
        });

        public static void main(String[] args) {
            switch (args[0]) {
                case "all" -> all();
                case "cramped" -> {
                    CHECKS.sortInts(9001);
                    CHECKS.scanInts(9001);
                    System.out.print(Kernlift.explain(() -> CHECKS.scanFloats(9001)).contains("barrier("));
                }
                case "sweep" -> sweep();
                case "queued" -> queued();
                default -> throw new IllegalArgumentException(args[0]);
            }
        }

        /** Once a kernel for groups has failed, the plans no longer have one. */
        private static void all() {
            for (int size : new int[] {PrimitiveChecks.LONG_SCAN, 2049, 7}) {
                CHECKS.scanFloats(size);
                CHECKS.scanInts(size);
            }
            for (int size : new int[] {600_001, 257, 1}) {
                CHECKS.filter(size, 10);
                CHECKS.filter(size, 100);
            }
            CHECKS.filter((1 << 23) + 8193, 50);
            CHECKS.sortInts(PrimitiveChecks.LONG_SORT);
            CHECKS.sortDoubles(9001);
            Parallel.batch(() -> CHECKS.sortInts(513));
            System.out.print(Kernlift.explain(() -> CHECKS.scanFloats(9001)).contains("barrier(") + " "
                    + Kernlift.explain(() -> CHECKS.filter(9001, 50)).contains("barrier("));
        }

        /** Prints how often each call waits, and then how often a prefix sum uploads its array. */
        @SuppressWarnings("try")
        private static void queued() {
            int[] keys = new SplittableRandom(1).ints(9001).toArray();
            int[] indices = new int[keys.length];
            try (Resident kept = Resident.of(keys, indices)) {
                for (Runnable call : List.<Runnable>of(() -> Parallel.sort(keys), () -> Parallel.prefixSum(keys),
                        () -> Parallel.filter(keys.length, i -> keys[i] > 0, indices))) {
                    call.run();
                    long before = Kernlift.statistics().waits();
                    call.run();
                    System.out.print(Kernlift.statistics().waits() - before + " ");
                }
            }
            long before = Kernlift.statistics().bytesToDevice();
            Parallel.prefixSum(keys);
            System.out.print((Kernlift.statistics().bytesToDevice() - before) / (Integer.BYTES * keys.length));
        }

        /** The device dies at each call in turn. Nothing may be lost, and no test may count twice. */
        private static void sweep() {
            FakeCounters driver = FakeCounters.ofThisJvm();
            query();
            long before = driver.calls();
            query();
            Set<String> outcomes = new TreeSet<>();
            for (long call = 1, calls = driver.calls() - before; call <= calls; call++) {
                driver.failFromCall(call, FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE);
                outcomes.add(query());
                driver.stopFailing();
            }
            System.out.print(outcomes + " " + (driver.failures() > 50) + " " + driver.misuses());
        }

        private static String query() {
            int[] keys = new SplittableRandom(1).ints(4000).toArray();
            int[] expected = keys.clone();
            Arrays.sort(expected);
            Arrays.parallelPrefix(expected, Integer::sum);
            Parallel.sort(keys);
            Parallel.prefixSum(keys);
            int[] calls = new int[keys.length];
            int[] odd = new int[keys.length];
            int count = Parallel.filter(keys.length, i -> (keys[i] & ++calls[i]) != 0, odd);
            int[] expectedOdd = IntStream.range(0, keys.length).filter(i -> (expected[i] & 1) != 0).toArray();
            return Arrays.equals(expected, keys) && Arrays.equals(expectedOdd, Arrays.copyOf(odd, count))
                    && Arrays.stream(calls).allMatch(each -> each == 1) ? "right" : "wrong";
        }
    }

    private static String play(FakeDriver driver, String scene) {
        return new ChildJvm(folder).drivers(driver).run(Scenes.class, scene).successfulOut();
    }

    private static FakeDriver gpu() {
        return new FakeDriver(folder).platform("Acme").gpu("Sound").localMemoryBytes(48 << 10);
    }

    @Test
    void groupsGiveTheSameAnswers() {
        assertEquals("true true", play(gpu(), "all"));
    }

    @Test
    void stagesAreQueuedAndShareTheirCopies() {
        assertEquals("1 1 2 1", play(gpu(), "queued"));
    }

    @Test
    void aGpuWithLittleLocalMemoryDoesWithoutGroups() {
        assertEquals("false", play(gpu().localMemoryBytes(4096), "cramped"));
    }

    @Test
    @FallsBack
    void noFailedCallChangesTheAnswer() {
        assertEquals("[right] true 0", play(gpu(), "sweep"));
    }
}
