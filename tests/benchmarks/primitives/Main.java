package primitives;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Times atomics, prefix sums, filters, sorts and reductions beside the JDK and PyTorch, and prints a table. */
public final class Main {
    private static final int WARM_UPS = 3;
    private static final int RUNS = 7;

    private Main() {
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
        Map<String, IntFunction<Query>> queries = Query.all();
        if (!place.place().isOpenCl() || !queries.keySet().containsAll(names)) {
            fail("it needs an OpenCL device, and the queries are " + String.join(", ", queries.keySet()));
        }
        boolean isGpu = place.place() == Attempt.Place.GPU;
        int rows = isGpu ? 1 << 25 : 1 << 22;
        System.out.println(place.device() + ", " + rows + " rows\n");
        System.out.println("| Milliseconds | Resident | Resident, batch | With copies | Thread pool | JDK | PyTorch |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        for (String name : names.isEmpty() ? queries.keySet() : names) {
            System.out.println(measure(name, queries.get(name), rows) + (isGpu ? inPyTorch(name, rows) : "-") + " |");
        }
    }

    private static String measure(String name, IntFunction<Query> queries, int rows) {
        List<Consumer<Query>> ways = List.of(Query::run, query -> Parallel.batch(query::run), Query::run,
                query -> Parallel.on("java").batch(query::run), Query::runInJdk);
        StringBuilder row = new StringBuilder("| ").append(name).append(" | ");
        double[] digests = new double[ways.size()];
        for (int way = 0; way < ways.size(); way++) {
            Query query = queries.apply(rows);
            Resident kept = way < 2 ? Resident.of(query) : Resident.of();
            row.append(String.format(Locale.ROOT, "%.3f | ", median(query, ways.get(way))));
            kept.close();
            digests[way] = query.digest();
        }
        if (!Arrays.stream(digests).allMatch(digest -> Math.abs(digest - digests[0]) <= 1e-11 * Math.abs(digest))
                || Kernlift.statistics().fallbacks() > 0) {
            fail(name + " gave different results, or fell back");
        }
        return row.toString();
    }

    private static double median(Query query, Consumer<Query> way) {
        double[] milliseconds = new double[RUNS];
        for (int turn = -WARM_UPS; turn < RUNS; turn++) {
            query.reset();
            long start = System.nanoTime();
            way.accept(query);
            milliseconds[Math.max(0, turn)] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(milliseconds);
        return milliseconds[RUNS / 2];
    }

    /** A dash where there is no PyTorch with CUDA. */
    private static String inPyTorch(String name, int rows) {
        String script = Path.of(System.getProperty("tool.folder", "."), "pytorch.py").toString();
        try {
            Process peer = new ProcessBuilder("python3", script, name, Integer.toString(rows))
                    .redirectError(ProcessBuilder.Redirect.DISCARD).start();
            String time = new String(peer.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            return time.isEmpty() ? "-" : time;
        } catch (IOException absent) {
            return "-";
        }
    }

    private static void fail(String reason) {
        System.err.println("bench: " + reason);
        System.exit(1);
    }
}
