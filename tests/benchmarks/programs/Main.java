package programs;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.Statistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** Times whole programs with and without a batch, and prints a table. */
public final class Main {
    private static final int WARM_UPS = 3;
    private static final int RUNS = 7;

    private Main() {
    }

    /** One way to run one program. */
    private static final class Trial {
        private final Program program;
        private final boolean isBatch;
        private final Resident kept;
        private final double[] milliseconds = new double[RUNS];
        private long launches;
        private long waits;

        Trial(Program program, boolean isBatch, boolean isResident) {
            this.program = program;
            this.isBatch = isBatch;
            kept = isResident ? Resident.of(program) : Resident.of();
        }

        void run(int turn) {
            Statistics before = Kernlift.statistics();
            long start = System.nanoTime();
            if (isBatch) {
                Parallel.batch(program);
            } else {
                program.run();
            }
            milliseconds[Math.max(0, turn - WARM_UPS)] = (System.nanoTime() - start) / 1e6;
            launches = Kernlift.statistics().launches() - before.launches();
            waits = Kernlift.statistics().waits() - before.waits();
        }

        int finish() {
            kept.close();
            return program.digest();
        }

        double median() {
            Arrays.sort(milliseconds);
            return milliseconds[RUNS / 2];
        }
    }

    public static void main(String[] arguments) {
        List<String> names = new ArrayList<>();
        for (String argument : arguments) {
            if (argument.startsWith("-D") && argument.contains("=")) {
                System.setProperty(argument.substring(2, argument.indexOf('=')), argument.split("=", 2)[1]);
            } else {
                names.add(argument.toLowerCase(Locale.ROOT));
            }
        }
        Parallel.sumLong(1, i -> i);
        Attempt place = Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow();
        Map<String, Supplier<Program>> programs = programsFor(place.place() == Attempt.Place.GPU);
        if (!place.place().isOpenCl() || !programs.keySet().containsAll(names)) {
            fail("it needs an OpenCL device, and the programs are " + String.join(", ", programs.keySet()));
        }
        System.out.println(place.device() + "\n");
        System.out.println("| Milliseconds | Plain | Batch | Resident | Resident, batch | Launches | Waits |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        for (String name : names.isEmpty() ? programs.keySet() : names) {
            measure(name, programs.get(name));
        }
    }

    private static Map<String, Supplier<Program>> programsFor(boolean isGpu) {
        Map<String, Supplier<Program>> programs = new LinkedHashMap<>();
        programs.put("tiny-steps", Grids.TinySteps::new);
        programs.put("pipeline", () -> new Grids.Pipeline(isGpu ? 1 << 26 : 1 << 22));
        programs.put("fdtd-2d", () -> new Grids.Fdtd(isGpu ? 1024 : 256));
        programs.put("lu", () -> new Solvers.Elimination(isGpu ? 1024 : 256));
        programs.put("cg", () -> new Solvers.Gradients(isGpu ? 100 : 30));
        return programs;
    }

    /** The four take turns, so that a noisy host hits all. */
    private static void measure(String name, Supplier<Program> program) {
        List<Trial> trials = List.of(new Trial(program.get(), false, false), new Trial(program.get(), true, false),
                new Trial(program.get(), false, true), new Trial(program.get(), true, true));
        for (int turn = 0; turn < WARM_UPS + RUNS; turn++) {
            for (Trial trial : trials) {
                trial.run(turn);
            }
        }
        if (trials.stream().map(Trial::finish).distinct().count() != 1 || Kernlift.statistics().fallbacks() > 0) {
            fail(name + " gave different results, or fell back");
        }
        StringBuilder row = new StringBuilder("| ").append(name);
        trials.forEach(trial -> row.append(String.format(Locale.ROOT, " | %.1f", trial.median())));
        Trial plain = trials.get(2);
        Trial batch = trials.get(3);
        System.out.println(row + " | " + plain.launches + " to " + batch.launches + " | " + plain.waits + " to "
                + batch.waits + " |");
    }

    private static void fail(String reason) {
        System.err.println("bench: " + reason);
        System.exit(1);
    }
}
