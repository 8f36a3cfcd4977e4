package dev.kernlift.batch;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.Statistics;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.Tools;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.logging.ConsoleHandler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches on the machines that the fake driver plays, and with little memory. */
class MachinesTest {
    private static final int INVALID_OPERATION = -59;

    @TempDir
    static Path folder;

    @SuppressWarnings("try")
    static final class Scenes {
        private static final int N = 20_000;

        private final int[] counts = new int[N];
        private final int[] order = new int[N];
        private final float[] scaled = new float[N];
        private int[] latest = {0};
        private int turns;

        public static void main(String[] args) {
            switch (args[0]) {
                case "once" -> System.out.print(new Scenes().outcome() + " " + place());
                case "plan" -> System.out.print(Kernlift.explain(() -> main(new String[] {"once"})));
                case "sweep" -> sweep(Boolean.parseBoolean(args[1]));
                case "lost" -> lost();
                case "repeat" -> repeat();
                case "scale" -> new Scenes().scale();
                case "on" -> on();
                case "elsewhere" -> elsewhere();
                case "memory" -> new Scenes().memory();
                case "full" -> new Scenes().fillHeap();
                case "slow" -> new Scenes().loopBetweenLaunches();
                case "thrown" -> new Scenes().throwWhileQueueing();
                default -> throw new IllegalArgumentException(args[0]);
            }
        }

        private static String place() {
            return Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().toString();
        }

        private void program() {
            for (int step = 0; step < 3; step++) {
                Parallel.forEach(N, i -> counts[i] += 1 + order[counts[i] % N]);
                float mean = (float) (Parallel.sumLong(N, i -> counts[i]) / (double) N);
                float[] target = scaled;
                Parallel.forEach(N, i -> target[i] += mean);
                order[step + 1] = (int) scaled[0];
                turns++;
            }
        }

        private String outcome() {
            Parallel.batch(this::program);
            return counts[N - 1] + " " + scaled[N - 1] + " " + turns;
        }

        /** Fails each of the driver's calls in turn. */
        private static void sweep(boolean isResident) {
            FakeCounters driver = FakeCounters.ofThisJvm();
            new Scenes().outcome();
            long before = driver.calls();
            new Scenes().outcome();
            Set<String> outcomes = new TreeSet<>();
            for (long call = 1, calls = driver.calls() - before; call <= calls; call++) {
                Scenes scenes = new Scenes();
                try (var kept = isResident ? Resident.of(scenes.counts) : null) {
                    driver.failCall(call, INVALID_OPERATION);
                    scenes.outcome();
                    driver.stopFailing();
                }
                outcomes.add(scenes.counts[N - 1] + " " + scenes.scaled[N - 1] + " " + scenes.turns);
            }
            System.out.print(outcomes + " " + (driver.failures() > 50) + " " + driver.misuses());
        }

        private static void lost() {
            Scenes scenes = new Scenes();
            try (var kept = Resident.of(scenes.counts)) {
                scenes.outcome();
                FakeCounters.ofThisJvm().failFromCall(30, INVALID_OPERATION);
                scenes.outcome();
            } catch (KernliftException loss) {
                System.out.print(loss.lostArrays() + " " + scenes.turns);
            }
        }

        /** The resident array has results that a batch which gave up would lose. */
        private void scale() {
            try (var kept = Resident.of(counts)) {
                Parallel.forEach(N, i -> counts[i] = i % 2);
                Parallel.batch(() -> {
                    Parallel.forEach(N, i -> counts[i] += 1);
                    float share = (float) (15_000.0 / Parallel.sumLong(N, i -> counts[i]));
                    Parallel.forEach(N, i -> scaled[i] = counts[i] * share);
                });
            }
            System.out.print(counts[1] + " " + scaled[1] + " " + place());
        }

        private static void repeat() {
            float[][] plain = {new float[2 * N], new float[2 * N]};
            Arrays.fill(plain[0], 0, 100, 1);
            float[][] batched = {plain[0].clone(), plain[1].clone()};
            Parallel.on("java").batch(() -> FusionTest.smooth(plain));
            long launches = Kernlift.statistics().launches();
            Parallel.batch(() -> FusionTest.smooth(batched));
            System.out.print(place() + " " + (Kernlift.statistics().launches() - launches) + " "
                    + Arrays.deepEquals(plain, batched));
        }

        private static void on() {
            int[] cells = new int[N];
            for (String devices : new String[] {" Spare ", "GPU", "java", "nonesuch"}) {
                Statistics before = Kernlift.statistics();
                Parallel.on(devices).forEach(N, i -> cells[i]++);
                System.out.print(place() + ":" + (Kernlift.statistics().fallbacks() - before.fallbacks()) + " ");
            }
            Parallel.on("cpu").batch(() -> {
                Parallel.forEach(N, i -> cells[i]++);
                System.out.print(place() + " ");
                Parallel.forEach(N, i -> cells[i]++);
                Parallel.on("gpu").forEach(N, i -> cells[i] *= 2);
            });
            System.out.print(place() + " " + Parallel.sumLong(N, i -> cells[i]) / N + " " + place());
        }

        private static void elsewhere() {
            int[] cells = new int[N];
            for (String devices : new String[] {"gpu", "gpu", "cpu", "gpu"}) {
                Parallel.on(devices).batch(() -> Parallel.forEach(N, i -> cells[i]++));
                System.out.print(place() + " ");
            }
            System.out.print(cells[0]);
        }

        /** All of it together would take many times the heap. */
        private void memory() {
            Parallel.batch(() -> {
                for (int step = 0; step < 400; step++) {
                    int[] scratch = new int[1 << 18];
                    int[] old = latest;
                    int[] next = new int[1 << 18];
                    Parallel.forEach(N, i -> scratch[i] = old[0] + 1);
                    Parallel.forEach(N, i -> next[i] = scratch[N - 1 - i]);
                    latest = next;
                }
                for (int step = 0; step < 40; step++) {
                    turns += useTemporaryArray();
                }
                String text = "";
                for (int step = 0; step < 4000; step++) {
                    Parallel.forEach(N, i -> order[i]++);
                    text += "step " + step + " is done\n";
                }
                for (int step = 0; step < 1_000_000; step++) {
                    Parallel.forEach(64, i -> counts[i]++);
                }
            });
            System.out.print(latest[0] + " " + counts[0] + " " + turns + " " + place());
        }

        private static int useTemporaryArray() {
            int[] temporary = new int[1 << 20];
            Parallel.forEach(N, i -> temporary[i] = i);
            return temporary[1];
        }

        private void fillHeap() {
            try {
                Parallel.batch(() -> {
                    Parallel.forEach(N, i -> counts[i]++);
                    Object[] chain = null;
                    while (true) {
                        Parallel.forEach(N, i -> order[i] = 2);
                        chain = new Object[] {chain, new byte[50_000]};
                    }
                });
            } catch (OutOfMemoryError expected) {
                System.out.print(counts[0] + " " + order[0] + " " + place());
            }
        }

        /** The handler gets the warning about the race while that launch is being queued. */
        private void throwWhileQueueing() {
            Logger logger = Logger.getLogger("dev.kernlift");
            logger.addHandler(new ConsoleHandler() {
                @Override
                public void publish(LogRecord entry) {
                    logger.removeHandler(this);
                    throw new OutOfMemoryError("staged");
                }
            });
            Parallel.batch(() -> {
                Parallel.forEach(N, i -> counts[i]++);
                Parallel.forEach(N, i -> scaled[0] += counts[i]);
                Parallel.forEach(N, i -> counts[i]++);
            });
            System.out.print(counts[N - 1] + " " + place());
        }

        private void loopBetweenLaunches() {
            Parallel.batch(() -> {
                Parallel.forEach(N, i -> counts[i]++);
                for (int step = 0; step < 20_000_000; step++) {
                    turns += step & 1;
                }
                Parallel.forEach(N, i -> counts[i] += turns);
            });
            System.out.print(counts[0] + " " + place());
        }
    }

    private static FakeDriver driver() {
        return new FakeDriver(folder).platform("Acme");
    }

    private static ChildJvm.Result play(FakeDriver driver, String... scene) {
        return new ChildJvm(folder).drivers(driver).run(Scenes.class, scene);
    }

    @Test
    void aGpuGivesTheSameAnswer() {
        assertEquals("4 8.0 3 GPU", play(driver().gpu("Sound"), "once").successfulOut());
    }

    @Test
    @FallsBack
    void soDoesJavaWithoutOpenCl() {
        ChildJvm.Result result = new ChildJvm(folder).withoutOpenCl().run(Scenes.class, "once");
        assertEquals("4 8.0 3 THREAD_POOL", result.successfulOut());
    }

    @Test
    void aDeviceThatFailsMidwayHandsTheWholeBatchOnAndSaysSo() {
        FakeDriver driver = driver().gpu("Tired").failFrom("clFinish", 2, INVALID_OPERATION).cpu("Spare");
        ChildJvm.Result result = play(driver, "once");
        assertEquals("4 8.0 3 CPU", result.successfulOut());
        assertContains(result.err(), "A batch starts again from MachinesTest.java:", "Tired", "KL302 clFinish");
    }

    @Test
    @FallsBack
    void noFailedCallChangesTheAnswer() {
        assertEquals("[4 8.0 3] true 0", play(driver().gpu("Flaky"), "sweep", "false").successfulOut());
    }

    @Test
    void theOnlyCopyOfAResidentArrayIsReportedAsLost() {
        assertEquals("[counts] 3", play(driver().gpu("Dying").cpu("Spare"), "lost").successfulOut());
    }

    @Test
    void aGpuThatCannotEndASumWithItsArithmeticLosesNothing() {
        assertEquals("2 1.0 GPU", play(driver().gpu("Single").extensions(), "scale").successfulOut());
        assertEquals("2 1.0 GPU", play(driver().gpu("Small").localMemoryBytes(4096), "scale").successfulOut());
    }

    @Test
    void aGpuRunsALoopOfSmallLaunchesAsOneGroup() {
        assertEquals("GPU 1 true", play(driver().gpu("Sound").kernelGroupLimit(256), "repeat").successfulOut());
    }

    @Test
    @FallsBack
    void onChoosesDevicesAsTheSettingDoes() {
        ChildJvm.Result result = play(driver().gpu("Sound").cpu("Spare"), "on");
        assertEquals("CPU:0 GPU:0 THREAD_POOL:0 THREAD_POOL:1 CPU GPU 12 GPU", result.successfulOut());
        assertContains(result.err(), "Parallel.on names \"nonesuch\"");
    }

    @Test
    void aLaunchThatAnEarlierBatchHasMadeGoesWhereThisOneWantsIt() {
        assertEquals("GPU GPU CPU GPU 4", play(driver().gpu("Sound").cpu("Spare"), "elsewhere").successfulOut());
    }

    @Test
    void memoryStaysFlat() {
        ChildJvm.Result result = new ChildJvm(folder).option("-Xmx64m").run(Scenes.class, "memory");
        assertEquals("400 1000000 40 CPU", result.successfulOut());
    }

    @Test
    void resultsComeHomeWhenTheHeapRunsOut() {
        assertEquals("1 2 CPU", new ChildJvm(folder).option("-Xmx64m").run(Scenes.class, "full").successfulOut());
    }

    @Test
    void anErrorWhileALaunchIsQueuedLosesNothing() {
        ChildJvm.Result result = new ChildJvm(folder).run(Scenes.class, "thrown");
        assertEquals("2 CPU", result.successfulOut());
        assertContains(result.err(), "KL455", "OutOfMemoryError: staged");
    }

    @Test
    void aLongLoopThatMustBeInterpretedIsNamed() {
        ChildJvm.Result result = new ChildJvm(folder).run(Scenes.class, "slow");
        assertEquals("10000001 CPU", result.successfulOut());
        assertContains(result.err(), "KL456", "the loop at MachinesTest.java:", "a method of its own");
    }

    @ParameterizedTest
    @ValueSource(strings = {"test.jdk21", "test.jdk25"})
    void laterJdksQueueItToo(String jdk) {
        ChildJvm.Result result = new ChildJvm(folder).runtime(Tools.folder(jdk)).run(Scenes.class, "plan");
        assertContains(result.successfulOut(), "4 8.0 3 CPU", "queues a launch (3 times)");
    }
}
