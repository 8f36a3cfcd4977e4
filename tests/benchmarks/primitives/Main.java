package primitives;

import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import suite.Suite;

/** Times atomics, prefix sums, filters, sorts and reductions beside the JDK and PyTorch, and prints a table. */
public final class Main {
    private Main() {
    }

    public static void main(String[] arguments) {
        Suite suite = new Suite(arguments);
        Map<String, IntFunction<Query>> queries = Query.all();
        int rows = suite.isGpu() ? 1 << 25 : 1 << 22;
        System.out.println("| Milliseconds | Resident | Resident, batch | With copies | Thread pool | JDK | PyTorch |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        for (String name : suite.choose(queries.keySet())) {
            System.out.println(measure(name, queries.get(name), rows) + suite.askPeer("pytorch", name, rows) + " |");
        }
    }

    private static String measure(String name, IntFunction<Query> queries, int rows) {
        List<Consumer<Query>> ways = List.of(Query::run, query -> Parallel.batch(query::run), Query::run,
                query -> Parallel.on("java").batch(query::run), Query::runInJdk);
        StringBuilder row = new StringBuilder("| ").append(name).append(" | ");
        double[] digests = new double[ways.size()];
        for (int index = 0; index < ways.size(); index++) {
            Query query = queries.apply(rows);
            Consumer<Query> way = ways.get(index);
            Resident kept = index < 2 ? Resident.of(query) : Resident.of();
            row.append(String.format(Locale.ROOT, "%.3f | ", Suite.time(query::reset, () -> way.accept(query))));
            kept.close();
            digests[index] = query.digest();
        }
        Suite.check(name,
                Arrays.stream(digests).allMatch(digest -> Math.abs(digest - digests[0]) <= 1e-11 * Math.abs(digest)));
        return row.toString();
    }
}
