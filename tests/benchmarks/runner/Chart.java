package runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Results as SVG: a panel for each workload, with a bar of speed for each contender. It brings its own background,
 * light or dark as the reader's system is, so that it stays legible on any page.
 */
final class Chart {
    private static final int COLUMNS = 3;
    private static final int MARGIN = 20;
    private static final int TOP = 70;
    private static final int PANEL_WIDTH = 284;
    private static final int LABEL_WIDTH = 92;
    private static final int BAR_WIDTH = 124;
    private static final int LINE = 15;
    private static final int PANEL_GAP = 18;
    private static final int WIDTH = 2 * MARGIN + COLUMNS * PANEL_WIDTH;
    private static final String STYLE = """
            <style>
            text { font: 11px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #59636e }
            .title { font-size: 15px } .name { font-size: 12px }
            .title, .name, text.kernlift { font-weight: 600; fill: #1f2328 }
            text.kernlift, rect.kernlift { fill: #0969da }
            rect { fill: #aab3bd } rect.aparapi { fill: #e08a2e } rect.card { fill: #ffffff; stroke: #d1d9e0 }
            @media (prefers-color-scheme: dark) {
            text { fill: #9ea7b3 } .title, .name { fill: #f0f6fc }
            text.kernlift, rect.kernlift { fill: #4493f8 }
            rect { fill: #59636e } rect.aparapi { fill: #d18432 } rect.card { fill: #0d1117; stroke: #3d444d }
            }
            </style>
            """;

    private final StringBuilder body = new StringBuilder();

    private Chart() {}

    static String of(Results results) {
        Chart chart = new Chart();
        chart.text(MARGIN, 30, "class=\"title\"", results.conditions);
        chart.text(MARGIN, 49, "", "Longer bars are faster. Figures are median milliseconds"
                + (results.hasEstimates() ? "; ~ is timed on a part of the work, and multiplied." : "."));
        List<String> names = new ArrayList<>(results.rows.keySet());
        int top = TOP;
        for (int first = 0; first < names.size(); first += COLUMNS) {
            int bottom = top;
            for (int column = 0; column < COLUMNS && first + column < names.size(); column++) {
                String name = names.get(first + column);
                int left = MARGIN + column * PANEL_WIDTH;
                bottom = Math.max(bottom, chart.panel(left, top, name, results.rows.get(name)));
            }
            top = bottom + PANEL_GAP;
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %1$d %2$d" role="img">
                <title>The speed of Kernlift and its peers on %s</title>
                %s<rect class="card" x="0.5" y="0.5" width="%d" height="%d" rx="6"/>
                %s</svg>
                """, WIDTH, top, escape(results.conditions), STYLE, WIDTH - 1, top - 1, chart.body);
    }

    /** Gives the panel's lower edge. */
    private int panel(int left, int top, String name, Map<Contender, Measurement> row) {
        List<Contender> shown = row.keySet().stream().filter(contender -> contender != Contender.TENFOLD).toList();
        double best = shown.stream().map(row::get).filter(Measurement::succeeded)
                .mapToDouble(Measurement::milliseconds).min().orElse(0);
        int baseline = top + 12;
        text(left, baseline, "class=\"name\"", name);
        baseline += 2;
        for (Contender contender : shown) {
            baseline += LINE;
            Measurement cell = row.get(contender);
            String style = "class=\"" + contender.id() + "\"";
            double length = cell.succeeded() ? Math.max(1, BAR_WIDTH * best / cell.milliseconds()) : 0;
            text(left, baseline, style, contender.title);
            body.append(String.format(Locale.ROOT, "<rect %s x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"10\"/>\n", style,
                    left + LABEL_WIDTH, baseline - 9, length));
            text(left + LABEL_WIDTH + (int) length + 5, baseline, style, cell.text());
        }
        return baseline;
    }

    private void text(int x, int y, String attributes, String content) {
        body.append("<text x=\"" + x + "\" y=\"" + y + "\" " + attributes + ">" + escape(content) + "</text>\n");
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replaceAll("\\p{Cntrl}", " ");
    }
}
