package dev.kernlift.internal.base;

import dev.kernlift.Diagnostic;
import java.util.List;
import java.util.StringJoiner;

/** Carries diagnostics up the stack, and out of the native library. */
public final class DiagnosticException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Diagnostic[] diagnostics;

    /** Needs at least one diagnostic. */
    public DiagnosticException(Diagnostic... diagnostics) {
        this.diagnostics = diagnostics.clone();
    }

    public List<Diagnostic> diagnostics() {
        return List.of(diagnostics);
    }

    @Override
    public String getMessage() {
        StringJoiner text = new StringJoiner("\n");
        for (Diagnostic diagnostic : diagnostics) {
            text.add(diagnostic.toString());
        }
        return text.toString();
    }
}
