package dev.kernlift.internal.executor;

/** Remembers how fast a body's items last ran on one thread, to tell which passes are too brief to share. */
public final class Pace {
    /** About what it costs to hand work to all other processors and to hear back from them. */
    static final long BRIEF_NANOS = 10_000 + 2_000L * Math.min(Runtime.getRuntime().availableProcessors(), 32);

    /** Threads may race, since any recent value will do. */
    private float nanosPerItem = Float.POSITIVE_INFINITY;

    boolean isKnown() {
        return nanosPerItem != Float.POSITIVE_INFINITY;
    }

    boolean isBrief(long items) {
        return nanosPerItem * items < BRIEF_NANOS;
    }

    void record(long items, long nanos) {
        if (items > 0) {
            nanosPerItem = (float) nanos / items;
        }
    }
}
