package dev.kernlift.internal.check;

import dev.kernlift.Diagnostic;
import java.util.List;

/** What was found in one kernel class, or in one function that is passed to {@code Parallel}. */
public final class Verdict {
    private final String className;
    private final StackTraceElement call;
    private final List<Diagnostic> diagnostics;

    Verdict(String className, StackTraceElement call, List<Diagnostic> diagnostics) {
        this.className = className;
        this.call = call;
        this.diagnostics = List.copyOf(diagnostics);
    }

    /** The kernel, or the class that passes the function. */
    public String className() {
        return className;
    }

    /** Where the function is passed; null for a kernel. */
    public StackTraceElement call() {
        return call;
    }

    public List<Diagnostic> diagnostics() {
        return diagnostics;
    }
}
