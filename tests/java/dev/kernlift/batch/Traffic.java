package dev.kernlift.batch;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Statistics;

/** What a batch made the devices do. */
record Traffic(long launches, long waits, long bytesIn, long bytesOut, String plan) {
    /** Runs the code as a batch, which must make a launch and fall back nowhere. */
    static Traffic of(Runnable code) {
        Statistics before = Kernlift.statistics();
        String text = Kernlift.explain(() -> Parallel.batch(code));
        Statistics after = Kernlift.statistics();
        if (after.fallbacks() != before.fallbacks() || after.launches() == before.launches()) {
            throw new AssertionError("the batch did not run on its device:\n" + text);
        }
        int details = text.indexOf("Plan for", 1);
        return new Traffic(after.launches() - before.launches(), after.waits() - before.waits(),
                after.bytesToDevice() - before.bytesToDevice(), after.bytesFromDevice() - before.bytesFromDevice(),
                details < 0 ? text : text.substring(0, details));
    }

    /** Fails unless it waited and copied no more than this. Fault records and results of reductions are let off. */
    Traffic assertAtMost(long mostWaits, long mostBytesIn, long mostBytesOut) {
        long slack = 8192;
        if (waits > mostWaits || bytesIn > mostBytesIn + slack || bytesOut > mostBytesOut + slack) {
            throw new AssertionError(toString());
        }
        return this;
    }
}
