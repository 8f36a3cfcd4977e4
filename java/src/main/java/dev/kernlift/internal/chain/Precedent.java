package dev.kernlift.internal.chain;

import dev.kernlift.Execution;

/**
 * A launch that ran on the first device of its route, with nothing to report. The user has heard whatever there was to
 * say of that route, so a later launch that goes the same way can share its record. It refers to no object of the user's.
 */
public final class Precedent {
    final Route route;
    final History history;
    final Execution record;

    Precedent(Route route, History history, Execution record) {
        this.route = route;
        this.history = history;
        this.record = record;
    }
}
