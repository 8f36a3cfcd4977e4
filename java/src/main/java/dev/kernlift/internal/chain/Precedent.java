package dev.kernlift.internal.chain;

import dev.kernlift.Execution;
import dev.kernlift.internal.Outcome;
import dev.kernlift.internal.recording.Trace;

/**
 * How a launch went, for a later one on the same route to follow and share its record. Either it ran on the first
 * device with nothing to report, or the translator refused it there and it ran in Java. It refers to no object of the
 * user's.
 */
public final class Precedent {
    /** Asking the translator again takes ten times as long as a small pass in Java. A loop of those asks less often. */
    private static final int REFUSALS_OF_A_LOOP = 100;
    private static final long REFUSAL_STANDS_NANOS = 1_000_000;

    /** Null if it ran on the device. */
    final Outcome refusal;
    private final Route route;
    private final History history;
    private final Execution record;
    private final int refusalsInARow;
    private final long items;
    private final long askedAt;

    Precedent(Route route, History history, Execution record) {
        this(route, history, record, null, null, 0, 0);
    }

    /** For a refusal that was given at the moment {@code askedAt}. {@code earlier} may be null. */
    Precedent(Route route, History history, Execution record, Outcome refusal, Precedent earlier, long items,
            long askedAt) {
        this.route = route;
        this.history = history;
        this.record = record;
        this.refusal = refusal;
        this.items = items;
        this.askedAt = askedAt;
        refusalsInARow = refusal == null ? 0
                : Math.min(REFUSALS_OF_A_LOOP, 1 + (earlier == null ? 0 : earlier.refusalsInARow));
    }

    /**
     * Runs a job on the route's first device, if this ran there and nothing has happened since; else gives null. An
     * uneventful outcome leaves nothing more to do, and {@link #record} stands for it. Any other goes to a chain.
     */
    public Outcome follow(Job job, Route otherRoute, History otherHistory) {
        return refusal == null && bearsOn(otherRoute, otherHistory) && history.isClean() ? job.runOnDevice(0) : null;
    }

    public Execution record() {
        return record;
    }

    /** A recording is to see every step of every launch. */
    boolean bearsOn(Route otherRoute, History otherHistory) {
        return route == otherRoute && history == otherHistory && !Trace.follow();
    }

    /** Whether a job may take the refusal for its own, without asking. */
    boolean refuses(Job job) {
        return refusalsInARow == REFUSALS_OF_A_LOOP && items == job.items()
                && System.nanoTime() - askedAt < REFUSAL_STANDS_NANOS;
    }
}
