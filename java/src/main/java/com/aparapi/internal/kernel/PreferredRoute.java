package com.aparapi.internal.kernel;

import dev.kernlift.internal.chain.Route;
import java.util.function.Supplier;

/** The route that a new kernel class would take if it chose nothing itself, for lambdas to take too. */
final class PreferredRoute implements Supplier<Route> {
    private volatile KernelRoute last;

    /** As the settings and the manager's default preferences have it now. */
    @Override
    public Route get() {
        KernelPreferences preferences = KernelManager.instance().getDefaultPreferences();
        KernelRoute plan = last;
        if (plan == null || !plan.isCurrent(null, Initial.MODES, preferences, null)) {
            plan = new KernelRoute(null, Initial.MODES, preferences, null);
            last = plan;
        }
        return plan.route();
    }

    private static final class Initial {
        static final ExecutionModes MODES = new ExecutionModes();
    }
}
