package dev.kernlift.internal.chain;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Outcome;

/** A launch that a batch has put off. It runs on the first device of its route, or is made again as a plain one. */
public interface Deferred {
    /** Gives the launches of an API whose code the batch does not know. */
    interface Source {
        /** The launch for a call of {@code execute}, with the kernel as its first argument; or null. */
        Deferred defer(Object[] arguments, Claim claim);
    }

    DeviceInfo device();

    /** The work items of its first pass. */
    long items();

    /** Whether the next launch could ever be fused with this one. */
    default boolean mayJoin(Deferred next) {
        return false;
    }

    /**
     * Does the work of the next launch too, where that needs no proof, and says whether it will. Needs: neither has
     * been queued, and the next may not {@link #mayJoin join} it.
     */
    default boolean absorb(Deferred next) {
        return false;
    }

    /** As {@link BatchQueue#enqueue}. */
    Outcome enqueue(BatchQueue queue, int ticket);

    /** Keeps the record of a launch that was queued or threw, and in that case throws what a plain one would. */
    void conclude(Outcome outcome);

    /** What {@code explain} says of it by itself. */
    String explain();

    /** What is the same for launches that {@link #explain} need not tell apart. */
    Object code();
}
