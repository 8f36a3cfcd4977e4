package suite;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What the benchmarks that print one table share: the command line, the device, and peers in other languages. */
public final class Suite {
    public static final int WARM_UPS = 3;
    public static final int RUNS = 7;
    private static final Path FOLDER = Path.of(System.getProperty("tool.folder", "."));

    private final List<String> results = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final Attempt place;

    /** The arguments are settings, as in {@code -Dkernlift.fastMath=true}, and names of rows. */
    public Suite(String[] arguments) {
        for (String argument : arguments) {
            if (argument.startsWith("-D") && argument.contains("=")) {
                System.setProperty(argument.substring(2, argument.indexOf('=')), argument.split("=", 2)[1]);
            } else {
                names.add(argument.toLowerCase(Locale.ROOT));
            }
        }
        Parallel.sumLong(1, i -> i);
        place = Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow();
        require(place.place().isOpenCl(), "it needs an OpenCL device");
        System.out.println(place.device() + "\n");
    }

    public boolean isGpu() {
        return place.place() == Attempt.Place.GPU;
    }

    /** The rows that were named, or else all. */
    public Collection<String> choose(Set<String> all) {
        require(all.containsAll(names), "the rows are " + String.join(", ", all));
        return names.isEmpty() ? all : names;
    }

    /** Ends the run unless the ways to compute a row agreed, and all ran where they were meant to. */
    public static void check(String row, boolean agrees) {
        require(agrees, row + " gave different results");
        require(Kernlift.statistics().fallbacks() == 0, row + " fell back");
    }

    /** The median milliseconds of the work, after a warm-up. Each run follows a preparation that is not timed. */
    public static double time(Runnable preparation, Runnable work) {
        double[] milliseconds = new double[RUNS];
        for (int turn = -WARM_UPS; turn < RUNS; turn++) {
            preparation.run();
            long start = System.nanoTime();
            work.run();
            milliseconds[Math.max(0, turn)] = (System.nanoTime() - start) / 1e6;
        }
        return median(milliseconds);
    }

    public static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }

    /**
     * The last line of a peer's script, or a dash where the device is no GPU or the machine lacks the peer's tools.
     *
     * @param peer {@code aparapi}, {@code cuda} or {@code pytorch}
     */
    public String askPeer(String peer, String row, int size) {
        if (!isGpu()) {
            return "-";
        }
        boolean isPython = "pytorch".equals(peer);
        String script = FOLDER.resolve(peer + (isPython ? ".py" : ".sh")).toString();
        try {
            Process process = new ProcessBuilder(isPython ? "python3" : "sh", script, row, Integer.toString(size))
                    .redirectError(ProcessBuilder.Redirect.INHERIT).start();
            String time = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines()
                    .reduce("", (earlier, last) -> last);
            if (!time.matches("[0-9.]+")) {
                return "-";
            }
            note(row, peer, Double.parseDouble(time));
            return time;
        } catch (IOException absent) {
            return "-";
        }
    }

    /** Keeps a time for {@link #save}. */
    public void note(String row, String contender, double milliseconds) {
        results.add(String.format(Locale.ROOT, "%s\t%s\t%.6f\t1\t0\t0", row, contender, milliseconds));
    }

    /** Writes the times that were noted, in the form that {@code --redraw} makes a chart of. */
    public void save() throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "# " + place.device().split(" \\(")[0] + ", Java " + System.getProperty("java.version"),
                "workload\tcontender\tmilliseconds\tshare\tdata bytes\tpeak bytes\tfailure"));
        lines.addAll(results);
        Files.write(FOLDER.resolve("results.tsv"), lines);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            System.err.println("bench: " + otherwise);
            System.exit(1);
        }
    }
}
