package dev.kernlift.internal.cli;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.Printable;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.check.CheckCodes.Severity;
import dev.kernlift.internal.doctor.Findings;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;

/** Prints for people. */
final class Terminal {
    private final PrintStream out;

    Terminal(PrintStream out) {
        this.out = out;
    }

    void line(String text) {
        out.println(Printable.of(text));
    }

    /** One indented line of a table with two columns. */
    void row(String label, String value) {
        line(String.format("  %-15s %s", label, value.replace('\n', ' ')));
    }

    void findings(List<Diagnostic> findings) {
        for (Diagnostic finding : findings) {
            line("");
            line(textOf(finding, Findings.isHarmless(finding) ? Severity.NOTE
                    : Warnings.isMistake(finding) ? Severity.WARNING : Severity.ERROR));
        }
    }

    static String textOf(Diagnostic diagnostic, Severity severity) {
        return diagnostic.toString().replaceFirst("error\\[", severity.name().toLowerCase(Locale.ROOT) + "[");
    }
}
