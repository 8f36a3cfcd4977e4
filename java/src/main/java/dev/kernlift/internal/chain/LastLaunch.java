package dev.kernlift.internal.chain;

import dev.kernlift.Execution;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.recording.Trace;

/**
 * How a launch went, for a later one on the same route to follow and share its record. Either it ran on the first
 * device with nothing to report, or it ran in Java: because the translator refused it, or because the route starts
 * there. It refers to no object of the user's.
 */
public final class LastLaunch {
    /** Null unless it was refused. */
    final Refusal refusal;
    private final boolean ranOnDevice;
    private final Route route;
    private final History history;
    private final Execution record;

    LastLaunch(Route route, History history, Execution record, Refusal refusal) {
        this.route = route;
        this.history = history;
        this.record = record;
        this.refusal = refusal;
        ranOnDevice = refusal == null && !route.startsInJava();
    }

    /**
     * Runs a job on the route's first device, if this ran there and nothing has happened since; else gives null. An
     * uneventful outcome leaves nothing more to do, and {@link #record} stands for it. Any other goes to a chain.
     */
    public Outcome follow(Job job, Route otherRoute, History otherHistory) {
        return ranFirstOn(otherRoute, otherHistory) ? job.runOnDevice(0) : null;
    }

    /** Whether {@link #record} stands for an uneventful launch on the route's first device. */
    public boolean ranFirstOn(Route otherRoute, History otherHistory) {
        return ranOnDevice && bearsOn(otherRoute, otherHistory) && history.isClean();
    }

    public Execution record() {
        return record;
    }

    /** A recording is to see every step of every launch. */
    boolean bearsOn(Route otherRoute, History otherHistory) {
        return route == otherRoute && history == otherHistory && !Trace.follow();
    }
}
