package dev.kernlift;

import java.util.List;

/**
 * A kernel could not be built or run anywhere that it was allowed to, or a device failed and took results with it.
 * The message holds the whole record. An exception in the kernel's own code is never reported this way.
 */
public final class KernliftException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final Execution execution;
    private final String[] lostArrays;

    /** Makes an exception whose message is the summary and then the record. */
    public KernliftException(String summary, Execution execution, List<String> lostArrays) {
        super(summary + "\n" + execution);
        this.execution = execution;
        this.lostArrays = lostArrays.toArray(new String[0]);
    }

    /** What was tried, and why it failed. */
    public Execution execution() {
        return execution;
    }

    /** The arrays whose contents can no longer be trusted, as the kernel names them. All others are unchanged. */
    public List<String> lostArrays() {
        return List.of(lostArrays);
    }
}
