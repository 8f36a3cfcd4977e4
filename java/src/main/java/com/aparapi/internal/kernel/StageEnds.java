package com.aparapi.internal.kernel;

import dev.kernlift.internal.launch.Outcome;

/** The moments of {@link ProfilingEvent} in an execute that ends now. Each answer overwrites the one before. */
final class StageEnds {
    private static final int COUNT = ProfilingEvent.values().length;

    private final long[] ends = new long[COUNT];

    /** For a device that was turned to at the moment {@code turnedAt}. */
    long[] onDevice(long start, long turnedAt, Outcome outcome) {
        long chosen = turnedAt + outcome.translateNanos();
        long generated = chosen + outcome.generateNanos();
        long built = generated + outcome.buildNanos();
        return set(start, start + outcome.translateNanos(), chosen, generated, built, built, System.nanoTime());
    }

    long[] inJava(long start, long javaStart) {
        return set(start, start, start, start, start, javaStart, System.nanoTime());
    }

    private long[] set(long start, long read, long chosen, long generated, long built, long ready, long end) {
        ends[0] = start;
        ends[1] = read;
        ends[2] = chosen;
        ends[3] = generated;
        ends[4] = built;
        ends[5] = ready;
        ends[6] = end;
        return ends;
    }
}
