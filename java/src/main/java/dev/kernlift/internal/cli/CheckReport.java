package dev.kernlift.internal.cli;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.check.CheckCodes.Severity;
import dev.kernlift.internal.check.Verdict;
import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What {@code check} found. A line that several kernels reach counts once. */
final class CheckReport {
    private final List<Verdict> verdicts;
    private final List<Diagnostic> problems;
    private final List<Finding> findings;

    CheckReport(List<Verdict> verdicts, List<Diagnostic> problems) {
        this.verdicts = verdicts;
        this.problems = problems;
        Map<List<Object>, Finding> distinct = new LinkedHashMap<>();
        for (Verdict verdict : verdicts) {
            for (Diagnostic diagnostic : verdict.diagnostics()) {
                Object place = diagnostic.path().isEmpty() ? verdict.className() : diagnostic.path().get(0);
                distinct.putIfAbsent(List.of(place, diagnostic.cause()), new Finding(diagnostic, verdict.className()));
            }
        }
        findings = new ArrayList<>(distinct.values());
        findings.sort(Comparator.comparing(Finding::source).thenComparing(Finding::line));
        problems.forEach(problem -> findings.add(new Finding(problem, null)));
    }

    boolean hasErrors() {
        return count(Severity.ERROR) > 0;
    }

    Json toJson() {
        List<Json> kernels = new ArrayList<>();
        for (Verdict verdict : verdicts) {
            List<Diagnostic> diagnostics = verdict.diagnostics();
            List<Severity> severities = diagnostics.stream().map(Severity::of).collect(Collectors.toList());
            kernels.add(new Json().put("class", verdict.className()).put("call", verdict.call())
                    .put("verdict", severities.contains(Severity.ERROR) ? "refused"
                            : severities.contains(Severity.NOTE) ? "depends" : "runs")
                    .put("diagnostics", diagnostics));
        }
        return new Json().put("errors", count(Severity.ERROR)).put("notes", count(Severity.NOTE))
                .put("warnings", count(Severity.WARNING)).put("kernels", kernels).put("problems", problems);
    }

    void print(Terminal terminal, List<File> sourceFolders) {
        for (Finding finding : findings) {
            terminal.line(finding.describe(sourceFolders));
            terminal.line("");
        }
        long functions = verdicts.stream().filter(verdict -> verdict.call() != null).count();
        terminal.line("Checked " + count(verdicts.size() - functions, "kernel")
                + (functions > 0 ? " and " + count(functions, "function") + " passed to Parallel" : "") + ": "
                + count(count(Severity.ERROR), "error") + ifAny(Severity.WARNING, "warning")
                + ifAny(Severity.NOTE, "note") + ".");
    }

    private String ifAny(Severity severity, String noun) {
        return count(severity) > 0 ? ", " + count(count(severity), noun) : "";
    }

    private long count(Severity severity) {
        return findings.stream().filter(finding -> Severity.of(finding.diagnostic) == severity).count();
    }

    private static String count(long number, String noun) {
        return (number == 0 ? "no" : number) + " " + noun + (number == 1 ? "" : "s");
    }

    private static final class Finding {
        private final Diagnostic diagnostic;
        private final StackTraceElement top;
        /** Null if no one kernel is concerned. */
        private final String className;

        Finding(Diagnostic diagnostic, String className) {
            this.diagnostic = diagnostic;
            this.className = className;
            top = diagnostic.path().isEmpty() ? null : diagnostic.path().get(0);
        }

        /** The source file within its root, or else the class. */
        String source() {
            if (!hasFile()) {
                return top == null ? className : top.getClassName();
            }
            return top.getClassName().substring(0, top.getClassName().lastIndexOf('.') + 1).replace('.', '/')
                    + top.getFileName();
        }

        int line() {
            return top == null ? 0 : top.getLineNumber();
        }

        String describe(List<File> sourceFolders) {
            String text = Terminal.textOf(diagnostic, Severity.of(diagnostic));
            if (!hasFile()) {
                return className == null ? text : source() + ": " + text;
            }
            File found = sourceFolders.stream().map(folder -> new File(folder, source())).filter(File::isFile)
                    .findFirst().orElse(null);
            return found == null ? text : found + text.substring(top.getFileName().length());
        }

        private boolean hasFile() {
            return top != null && top.getFileName() != null;
        }
    }
}
