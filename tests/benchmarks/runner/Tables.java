package runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Results as Markdown that also lines up in a terminal. */
final class Tables {
    private static final String NONE = "-";

    private Tables() {}

    static String of(Results results) {
        StringBuilder text = new StringBuilder(results.conditions + "\n\n" + layOut(times(results)));
        if (results.hasEstimates()) {
            text.append("\n~ Timed on a part of the work, and multiplied.\n");
        }
        if (results.contenders().contains(Contender.TENFOLD)) {
            text.append('\n').append(layOut(growth(results)));
        }
        return text.toString();
    }

    private static List<List<String>> times(Results results) {
        List<Contender> columns = results.contenders().stream().filter(column -> column != Contender.TENFOLD).toList();
        boolean withRatio = columns.contains(Contender.APARAPI);
        List<String> heading = new ArrayList<>(List.of("Milliseconds"));
        columns.forEach(column -> heading.add(column.title));
        if (withRatio) {
            heading.add("Speed-up on Aparapi");
        }
        List<List<String>> table = new ArrayList<>(List.of(heading));
        results.rows.forEach((workload, row) -> {
            List<String> cells = new ArrayList<>(List.of(workload));
            columns.forEach(column -> cells.add(time(row.get(column))));
            if (withRatio) {
                cells.add(ratio(row.get(Contender.APARAPI), row.get(Contender.KERNLIFT), Measurement::milliseconds));
            }
            table.add(cells);
        });
        return table;
    }

    private static List<List<String>> growth(Results results) {
        List<List<String>> table = new ArrayList<>(List.of(List.of(
                "Ten times the work", "Time (ms)", "Growth", "Arrays (MB)", "Growth", "Peak memory (MB)", "Growth")));
        for (Map.Entry<String, Map<Contender, Measurement>> row : results.rows.entrySet()) {
            Measurement usual = row.getValue().get(Contender.KERNLIFT);
            Measurement tenfold = row.getValue().get(Contender.TENFOLD);
            table.add(List.of(row.getKey(), time(tenfold), ratio(tenfold, usual, Measurement::milliseconds),
                    megabytes(tenfold, Measurement::dataBytes), ratio(tenfold, usual, Measurement::dataBytes),
                    megabytes(tenfold, Measurement::peakBytes), ratio(tenfold, usual, Measurement::peakBytes)));
        }
        return table;
    }

    private static String time(Measurement cell) {
        return cell == null ? NONE : cell.text();
    }

    private static String megabytes(Measurement cell, ToDoubleFunction<Measurement> bytes) {
        return has(cell, bytes) ? Figures.round(bytes.applyAsDouble(cell) / 1e6) : NONE;
    }

    private static String ratio(Measurement above, Measurement below, ToDoubleFunction<Measurement> figure) {
        return has(above, figure) && has(below, figure)
                ? Figures.round(figure.applyAsDouble(above) / figure.applyAsDouble(below)) : NONE;
    }

    private static boolean has(Measurement cell, ToDoubleFunction<Measurement> figure) {
        return cell != null && cell.succeeded() && figure.applyAsDouble(cell) > 0;
    }

    /** The first row is the heading, and the first column the only one aligned to the left. */
    private static String layOut(List<List<String>> table) {
        StringBuilder[] lines = new StringBuilder[table.size() + 1];
        for (int line = 0; line < lines.length; line++) {
            lines[line] = new StringBuilder("|");
        }
        for (int column = 0; column < table.get(0).size(); column++) {
            int width = 0;
            for (List<String> row : table) {
                width = Math.max(width, row.get(column).length());
            }
            String format = " %" + (column == 0 ? "-" : "") + width + "s |";
            for (int row = 0; row < table.size(); row++) {
                lines[row == 0 ? 0 : row + 1].append(String.format(format, table.get(row).get(column)));
            }
            lines[1].append("-".repeat(width + 1)).append(column == 0 ? "-|" : ":|");
        }
        return String.join("\n", lines) + "\n";
    }
}
