package dev.kernlift;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** The record of one execute: each place that was tried, why it failed, and where the kernel ran. Immutable. */
public final class Execution implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Attempt[] attempts;
    private final Diagnostic[] notes;

    /** Makes a record. */
    public Execution(List<Attempt> attempts, List<Diagnostic> notes) {
        this.attempts = attempts.toArray(new Attempt[0]);
        this.notes = notes.toArray(new Diagnostic[0]);
    }

    /**
     * The attempts in order. Code that no device can run shows as one failed attempt, on the first device. A device
     * that has failed the kernel's class for good shows with its first reason, although it is not tried again.
     */
    public List<Attempt> attempts() {
        return List.of(attempts);
    }

    /** The attempt that ran, unless there was none. */
    public Optional<Attempt> ranOn() {
        boolean ran = attempts.length > 0 && attempts[attempts.length - 1].ran();
        return ran ? Optional.of(attempts[attempts.length - 1]) : Optional.empty();
    }

    /** What concerns no attempt, such as why there is no OpenCL device or why a GPU could not be seen. */
    public List<Diagnostic> notes() {
        return List.of(notes);
    }

    /** The notes, then the diagnostics of every attempt. A healthy execute has none. */
    public List<Diagnostic> diagnostics() {
        List<Diagnostic> all = new ArrayList<>(notes());
        for (Attempt attempt : attempts) {
            all.addAll(attempt.diagnostics());
        }
        return List.copyOf(all);
    }

    /** The whole record, with call paths and drivers' logs. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner("\n");
        for (Diagnostic note : notes) {
            text.add(note.toString());
        }
        for (Attempt attempt : attempts) {
            text.add(attempt.toString());
        }
        return text.toString();
    }
}
