package com.aparapi.internal.kernel;

import dev.kernlift.internal.chain.Route;

/** The route of code that is no kernel: the one that a new kernel class would take if it chose nothing itself. */
public final class DefaultRoute {
    private static final ExecutionModes MODES = new ExecutionModes();
    private static volatile Itinerary last;

    private DefaultRoute() {
    }

    /** As the settings and the manager's default preferences have it now. */
    public static Route get() {
        KernelPreferences preferences = KernelManager.instance().getDefaultPreferences();
        Itinerary plan = last;
        if (plan == null || !plan.isCurrent(null, MODES, preferences, null)) {
            plan = new Itinerary(null, MODES, preferences, null);
            last = plan;
        }
        return plan.route();
    }
}
