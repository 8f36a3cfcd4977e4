package programs;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.Statistics;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import suite.Suite;

/** Times whole programs with and without a batch, beside Aparapi, CUDA and PyTorch, and prints a table. */
public final class Main {
    private Main() {
    }

    /** One way to run one program. */
    private static final class Trial {
        private final Program program;
        private final boolean isBatch;
        private final Resident kept;
        private final double[] milliseconds = new double[Suite.RUNS];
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
            milliseconds[Math.max(0, turn - Suite.WARM_UPS)] = (System.nanoTime() - start) / 1e6;
            launches = Kernlift.statistics().launches() - before.launches();
            waits = Kernlift.statistics().waits() - before.waits();
        }

        int finish() {
            kept.close();
            return program.digest();
        }
    }

    /** A program, and the size to give it. */
    private static final class Row {
        private final IntFunction<Program> program;
        private final int size;

        Row(IntFunction<Program> program, int size) {
            this.program = program;
            this.size = size;
        }

        Trial trial(boolean isBatch, boolean isResident) {
            return new Trial(program.apply(size), isBatch, isResident);
        }
    }

    public static void main(String[] arguments) throws IOException {
        Suite suite = new Suite(arguments);
        Map<String, Row> rows = rowsFor(suite.isGpu());
        System.out.println("| Milliseconds | Plain | Batch | Resident | Resident, batch | Launches | Waits | Aparapi "
                + "| CUDA | PyTorch |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
        for (String name : suite.choose(rows.keySet())) {
            Row row = rows.get(name);
            System.out.println(String.join(" | ", measure(suite, name, row),
                    suite.askPeer("aparapi", name, row.size), suite.askPeer("cuda", name, row.size),
                    suite.askPeer("pytorch", name, row.size)) + " |");
            // A run that is cut short keeps what it has.
            suite.save();
        }
    }

    private static Map<String, Row> rowsFor(boolean isGpu) {
        Map<String, Row> rows = new LinkedHashMap<>();
        rows.put("tiny-steps", new Row(Grids.TinySteps::new, 4096));
        rows.put("pipeline", new Row(Grids.Pipeline::new, isGpu ? 1 << 26 : 1 << 22));
        rows.put("fdtd-2d", new Row(Grids.Fdtd::new, isGpu ? 1024 : 256));
        rows.put("lu", new Row(Solvers.Elimination::new, isGpu ? 2048 : 256));
        rows.put("cg", new Row(Solvers.Gradients::new, isGpu ? 100 : 30));
        rows.put("float-product", new Row(Products.OfFloats::new, isGpu ? 4096 : 512));
        rows.put("half-product", new Row(Products.OfHalves::new, isGpu ? 4096 : 512));
        return rows;
    }

    /** The four take turns, so that a noisy host hits all. */
    private static String measure(Suite suite, String name, Row row) {
        List<Trial> trials =
                List.of(row.trial(false, false), row.trial(true, false), row.trial(false, true), row.trial(true, true));
        for (int turn = 0; turn < Suite.WARM_UPS + Suite.RUNS; turn++) {
            for (Trial trial : trials) {
                trial.run(turn);
            }
        }
        Suite.check(name, trials.stream().map(Trial::finish).distinct().count() == 1);
        StringBuilder text = new StringBuilder("| ").append(name);
        trials.forEach(trial -> text.append(String.format(Locale.ROOT, " | %.3f", Suite.median(trial.milliseconds))));
        Trial plain = trials.get(2);
        Trial batch = trials.get(3);
        suite.note(name, "kernlift", Suite.median(batch.milliseconds));
        return text + " | " + plain.launches + " to " + batch.launches + " | " + plain.waits + " to " + batch.waits;
    }
}
