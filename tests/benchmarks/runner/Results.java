package runner;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The measurements of one run. Saved, they are a line of conditions, a heading, and a line each with tabs. */
final class Results {
    private static final String HEADING = "workload\tcontender\tmilliseconds\tshare\tdata bytes\tpeak bytes\tfailure";

    final String conditions;
    /** By workload, in the order of their arrival. */
    final Map<String, Map<Contender, Measurement>> rows = new LinkedHashMap<>();

    Results(String conditions) {
        this.conditions = conditions;
    }

    void add(String workload, Contender contender, Measurement measurement) {
        rows.computeIfAbsent(workload, name -> new EnumMap<>(Contender.class)).put(contender, measurement);
    }

    /** Those that have a measurement in some row. */
    List<Contender> contenders() {
        return rows.values().stream().flatMap(row -> row.keySet().stream()).distinct().sorted().toList();
    }

    boolean hasEstimates() {
        return rows.values().stream().flatMap(row -> row.values().stream()).anyMatch(cell -> cell.share() > 1);
    }

    String toText() {
        List<String> lines = new ArrayList<>(List.of("# " + oneLine(conditions), HEADING));
        rows.forEach((workload, row) -> row.forEach((contender, cell) -> lines.add(String.format(Locale.ROOT,
                "%s\t%s\t%.6f\t%d\t%d\t%d\t%s", workload, contender.id(), cell.milliseconds(), cell.share(),
                cell.dataBytes(), cell.peakBytes(), oneLine(cell.failure())).strip())));
        return String.join("\n", lines) + "\n";
    }

    static Results read(Path file) throws BenchException, IOException {
        if (!Files.isRegularFile(file)) {
            throw BenchException.usage("there is no file " + file);
        }
        List<String> lines = new String(Files.readAllBytes(file), StandardCharsets.UTF_8).replace("\uFEFF", "")
                .lines().map(String::strip).toList();
        if (lines.size() < 3 || !lines.get(0).startsWith("# ") || !lines.get(1).equals(HEADING)) {
            throw BenchException.usage(file + " holds no results: give the .tsv file that a run saved");
        }
        Results results = new Results(lines.get(0).substring(2));
        for (int line = 2; line < lines.size(); line++) {
            if (!lines.get(line).isEmpty() && !results.addLine(lines.get(line))) {
                throw BenchException.usage(file + ":" + (line + 1) + ": expected " + HEADING.replace("\t", ", ")
                        + ", with tabs between them");
            }
        }
        return results;
    }

    private boolean addLine(String line) {
        String[] parts = line.split("\t", 7);
        if (parts.length < 6 || Contender.withId(parts[1]).isEmpty()) {
            return false;
        }
        try {
            Measurement cell = new Measurement(Double.parseDouble(parts[2]), Integer.parseInt(parts[3]),
                    Long.parseLong(parts[4]), Long.parseLong(parts[5]), parts.length > 6 ? parts[6] : "");
            add(parts[0], Contender.withId(parts[1]).orElseThrow(), cell);
            return !cell.succeeded() || cell.milliseconds() > 0 && Double.isFinite(cell.milliseconds());
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\s+", " ");
    }
}
