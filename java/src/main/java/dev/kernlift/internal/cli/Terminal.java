package dev.kernlift.internal.cli;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.doctor.Findings;
import java.io.PrintStream;
import java.util.List;

/** Prints for people. A driver's text may hold control characters, which must not reach a terminal. */
final class Terminal {
    private final PrintStream out;

    Terminal(PrintStream out) {
        this.out = out;
    }

    void line(String text) {
        out.println(text.replace("\r\n", "\n").replaceAll("[\\p{Cc}&&[^\n\t]]", "?"));
    }

    /** One indented line of a table with two columns. */
    void row(String label, String value) {
        line(String.format("  %-15s %s", label, value.replace('\n', ' ')));
    }

    void findings(List<Diagnostic> findings) {
        for (Diagnostic finding : findings) {
            line("");
            line(Findings.isHarmless(finding) ? finding.toString().replaceFirst("error", "note") : finding.toString());
        }
    }
}
