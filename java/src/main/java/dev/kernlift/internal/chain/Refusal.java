package dev.kernlift.internal.chain;

import dev.kernlift.internal.launch.Outcome;

/**
 * The translator's latest no. Asking it again takes ten times as long as a small pass in Java, so a loop of those asks
 * less often.
 */
final class Refusal {
    private static final int MAKE_A_LOOP = 100;
    private static final long STANDS_NANOS = 1_000_000;

    final Outcome outcome;
    private final int inARow;
    private final long items;
    private final long askedAt;

    /** {@code earlier} is that of the launch before, or null. */
    Refusal(Outcome outcome, Refusal earlier, long items, long askedAt) {
        this.outcome = outcome;
        this.items = items;
        this.askedAt = askedAt;
        inARow = earlier == null ? 1 : Math.min(MAKE_A_LOOP, earlier.inARow + 1);
    }

    /** Whether a job may take this for its own, without asking. */
    boolean standsFor(Job job) {
        return inARow == MAKE_A_LOOP && items == job.items() && System.nanoTime() - askedAt < STANDS_NANOS;
    }
}
