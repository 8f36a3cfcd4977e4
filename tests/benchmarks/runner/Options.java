package runner;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The command line, as {@code scripts/bench --help} describes it. */
final class Options {
    private static final Set<Contender> PEERS = EnumSet.range(Contender.APARAPI, Contender.JAVA);

    final Set<Workload> workloads = new LinkedHashSet<>();
    final Set<Contender> contenders = EnumSet.of(Contender.KERNLIFT);
    /** For the JVMs that run Kernlift. */
    final List<String> properties = new ArrayList<>();
    /** Saved results to draw again, instead of measuring. */
    final List<Path> redraw = new ArrayList<>();
    /** Null for the default. */
    Path save;

    Options(String[] arguments) throws BenchException {
        Set<Contender> peers = PEERS;
        for (Iterator<String> words = List.of(arguments).iterator(); words.hasNext();) {
            String word = words.next();
            String name = word.strip().toLowerCase(Locale.ROOT);
            switch (name) {
                case "--no-peer" -> peers = Set.of();
                case "--peers" -> peers = peers(value(name, words));
                case "--tenfold" -> contenders.add(Contender.TENFOLD);
                case "--save" -> save = Path.of(value(name, words));
                case "--redraw" -> redraw.add(Path.of(value(name, words)));
                default -> {
                    if (word.startsWith("-D")) {
                        properties.add(word);
                    } else {
                        workloads.add(workload(name));
                    }
                }
            }
        }
        contenders.addAll(peers);
        if (workloads.isEmpty()) {
            workloads.addAll(Workload.ALL);
        }
    }

    /** Whether the user asked for it in every workload. */
    boolean fastMath() {
        String prefix = "-Dkernlift.fastMath=";
        String value = properties.stream().filter(property -> property.startsWith(prefix))
                .map(property -> property.substring(prefix.length())).reduce((first, second) -> second)
                .orElse(System.getenv().getOrDefault("KERNLIFT_FAST_MATH", ""));
        return value.strip().matches("(?i)true|yes|on|1");
    }

    private static String value(String option, Iterator<String> words) throws BenchException {
        String value = words.hasNext() ? words.next() : "";
        if (value.isBlank() || value.startsWith("--")) {
            throw BenchException.usage(option + " needs a value");
        }
        return value;
    }

    private static Set<Contender> peers(String list) throws BenchException {
        Set<Contender> peers = EnumSet.noneOf(Contender.class);
        for (String id : list.split(",")) {
            peers.add(Contender.withId(id).filter(PEERS::contains).orElseThrow(() -> BenchException.usage(
                    "'" + id + "' is none of the peers: " + PEERS.stream().map(Contender::id).toList())));
        }
        return peers;
    }

    private static Workload workload(String name) throws BenchException {
        return Workload.ALL.stream().filter(workload -> workload.name().equals(name)).findFirst()
                .orElseThrow(() -> BenchException.usage("'" + name + "' is not --no-peer, --peers, --tenfold, --save, "
                        + "--redraw, -Dname=value or a workload: "
                        + Workload.ALL.stream().map(Workload::name).toList()));
    }
}
