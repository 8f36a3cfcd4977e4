package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lambdas and resident arrays on machines that the fake driver plays. */
class FailuresTest {
    private static final int INVALID_OPERATION = -59;

    @TempDir
    static Path folder;

    /** Each scene prints where its calls ran, and what came of them. */
    @SuppressWarnings("try")
    static final class Scenes {
        private static final int[] COUNTS = new int[1000];

        public static void main(String[] args) {
            switch (args[0]) {
                case "mixed" -> mixed();
                case "rounds" -> rounds();
                case "lost" -> lost();
                case "bystander" -> bystander();
                case "large" -> large();
                case "full" -> full();
                default -> throw new IllegalArgumentException(args[0]);
            }
        }

        private static void report() {
            System.out.print(Kernlift.lastExecution().orElseThrow().attempts().stream().map(Scenes::describe)
                    .collect(Collectors.joining(">", "", " ")));
        }

        private static String describe(Attempt attempt) {
            return attempt.place() + (attempt.ran() ? "" : "" + attempt.diagnostics().stream().map(Diagnostic::code)
                    .distinct().toList());
        }

        private static void count() {
            Parallel.forEach(COUNTS.length, i -> COUNTS[i]++);
            report();
        }

        private static void mixed() {
            try (var kept = Resident.of(COUNTS)) {
                for (int repeat = 0; repeat < 2; repeat++) {
                    count();
                    Parallel.forEach(COUNTS.length, i -> COUNTS[i] = (int) (COUNTS[i] * 10.5));
                    report();
                }
                count();
            }
            System.out.print(COUNTS[999]);
        }

        private static void rounds() {
            int[] visits = new int[20_000];
            long sum = Parallel.reduceLong(visits.length, 0, i -> ++visits[i], Long::sum);
            report();
            System.out.print(sum + " " + Arrays.stream(visits).sum());
        }

        private static void lost() {
            int[] unchanged = {5};
            try (var kept = Resident.of(unchanged, COUNTS)) {
                Parallel.forEach(COUNTS.length, i -> COUNTS[i] = unchanged[0]);
                report();
                FakeCounters.ofThisJvm().failFromCall(1, INVALID_OPERATION);
                try {
                    kept.fetch();
                } catch (KernliftException loss) {
                    System.out.print(loss.lostArrays() + " ");
                }
                FakeCounters.ofThisJvm().stopFailing();
                kept.fetch();
                System.out.print(COUNTS[999] + " ");
                count();
                FakeCounters.ofThisJvm().failFromCall(1, INVALID_OPERATION);
            } catch (KernliftException loss) {
                System.out.print(loss.lostArrays() + " " + COUNTS[999]);
                System.err.println(loss.getMessage());
            }
        }

        /** The loss is met by code that has nothing to do with the array. */
        private static void bystander() {
            try (var kept = Resident.of(COUNTS)) {
                count();
                FakeCounters.ofThisJvm().failFromCall(1, INVALID_OPERATION);
                Runnable unrelated = () -> Parallel.forEach(1, i -> System.out.append("java "));
                for (Runnable step : List.<Runnable>of(unrelated, unrelated, Scenes::count, kept::fetch)) {
                    try {
                        step.run();
                    } catch (KernliftException loss) {
                        System.out.print(loss.lostArrays().size() + " lost ");
                    }
                    FakeCounters.ofThisJvm().stopFailing();
                }
                Arrays.fill(COUNTS, 7);
                kept.send();
                count();
            }
            System.out.print(COUNTS[999]);
        }

        private static void large() {
            int[] large = new int[3 << 18];
            try (var kept = Resident.of(large, COUNTS)) {
                Parallel.forEach(large.length, i -> large[i] = i);
                report();
                System.out.print(Parallel.sumLong(large.length, i -> large[i]) + " ");
                report();
            }
            System.out.print(large[large.length - 1]);
        }

        private static void full() {
            int[] large = new int[1 << 18];
            try (var kept = Resident.of(COUNTS)) {
                count();
                Parallel.forEach(large.length, i -> large[i] = i);
                report();
                System.out.print(COUNTS[999] + " ");
                count();
            }
            System.out.print(COUNTS[999] + " " + large[77]);
        }
    }

    private static FakeDriver driver() {
        return new FakeDriver(folder).platform("Acme");
    }

    private static ChildJvm.Result play(String scene, FakeDriver driver) {
        return new ChildJvm(folder).drivers(driver).run(Scenes.class, scene);
    }

    @Test
    void residentArraysFollowEachLambdaToItsOwnDevice() {
        FakeDriver driver = driver().gpu("No doubles").extensions().cpu("Spare");
        ChildJvm.Result result = play("mixed", driver);
        assertEquals("GPU GPU[150]>CPU GPU GPU[150]>CPU GPU 116", result.successfulOut());
        assertContains(result.err(), "the lambda at FailuresTest.java:", "runs on Spare", "KL150 FailuresTest.java:");
        assertLacks(result.err(), "Each1");
        assertEquals(0, driver.counters().misuses());
    }

    @Test
    @FallsBack
    void withoutOpenClEverythingRunsInJava() {
        ChildJvm.Result result = new ChildJvm(folder).withoutOpenCl().run(Scenes.class, "mixed");
        assertEquals("THREAD_POOL ".repeat(5) + "116", result.successfulOut());
        assertContains(result.err(), "KL450");
    }

    @Test
    @FallsBack
    void aReductionGoesOnElsewhereWithoutRepeatingATerm() {
        FakeDriver twoDevices = driver().gpu("Tired").failFrom("clEnqueueNDRangeKernel", 2, INVALID_OPERATION);
        assertEquals("GPU[302]>CPU 20000 20000", play("rounds", twoDevices.cpu("Spare")).successfulOut());
        FakeDriver one = driver().gpu("Tired").failFrom("clEnqueueNDRangeKernel", 2, INVALID_OPERATION);
        assertEquals("GPU[302]>THREAD_POOL 20000 20000", play("rounds", one).successfulOut());
    }

    @Test
    void resultsThatWentWithADeviceAreNamed() {
        ChildJvm.Result result = play("lost", driver().gpu("Dying"));
        String name = "[FailuresTest$Scenes.COUNTS]";
        assertEquals("GPU " + name + " 5 GPU " + name + " 5", result.successfulOut());
        assertContains(result.err(), "must be filled again", "KL304", "Dying");
    }

    @Test
    @FallsBack
    void aLossThatOtherCodeMetReachesTheArraysOwner() {
        assertEquals("GPU 1 lost java 1 lost 1 lost GPU 8", play("bystander", driver().gpu("Dying")).successfulOut());
    }

    @Test
    void anArrayLargerThanAnyBufferGoesThroughInSlices() {
        long size = 3 << 18;
        assertEquals("GPU " + size * (size - 1) / 2 + " GPU " + (size - 1),
                play("large", driver().gpu("Small").maxBufferBytes(1 << 20)).successfulOut());
    }

    @Test
    void aFullDeviceSendsTheResidentArraysHomeAndIsTriedAgain() {
        FakeDriver driver = driver().gpu("Small");
        for (int launch = 2; launch <= 3; launch++) {
            driver.failOnly("clEnqueueNDRangeKernel", launch, FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE);
        }
        assertEquals("GPU GPU 1 GPU 2 77", new ChildJvm(folder).drivers(driver).property("kernlift.disable", "all")
                .run(Scenes.class, "full").successfulOut());
    }
}
