package dev.kernlift.internal.chain;

import dev.kernlift.Attempt;
import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.DeviceScope;
import dev.kernlift.internal.device.Devices;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/** The route of a lambda: the devices of {@code kernlift.device} and then Java, unless the program chose others. */
public final class DefaultRoute {
    private static final Map<DeviceScope, DefaultRoute> OF_SCOPES = Collections.synchronizedMap(new WeakHashMap<>());
    private static volatile Supplier<Route> replacement;
    private static volatile DefaultRoute last;

    private final DeviceChoice choice;
    private final Route route = new Route();

    private DefaultRoute(DeviceChoice choice) {
        this.choice = choice;
        boolean isAbsent = choice.devices().isEmpty() && !choice.namesJava();
        route.setNotes(choice.problems());
        if (isAbsent || !choice.isExplicit()) {
            route.wantGpu();
        }
        if (isAbsent) {
            route.add(Step.missing(choice.isExplicit() && !Devices.all().isEmpty() ? choice.problems()
                    : Absence.of(choice.source())));
        }
        for (DeviceInfo device : choice.devices()) {
            route.add(Step.on(device));
        }
        route.add(Step.inJava(Attempt.Place.THREAD_POOL, choice.namesJava()));
    }

    /** The same object for as long as the choice stays. */
    public static Route get() {
        DeviceScope scope = DeviceScope.current();
        if (scope != null) {
            return OF_SCOPES.computeIfAbsent(scope, each -> new DefaultRoute(each.choice())).route;
        }
        if (replacement == null && last == null) {
            startAparapiIfConfigured();
        }
        if (replacement != null) {
            return replacement.get();
        }
        DefaultRoute known = last;
        if (known == null || known.choice != Devices.chosen()) {
            known = new DefaultRoute(Devices.chosen());
            last = known;
        }
        return known.route;
    }

    /** Lets an API that has its own ways to choose devices choose them for lambdas too. */
    public static void replaceBy(Supplier<Route> routes) {
        replacement = routes;
    }

    /** Aparapi's properties bear on lambdas too, and it is that API which reads them. */
    private static void startAparapiIfConfigured() {
        if (System.getProperty("com.aparapi.executionMode") != null || System.getProperty(Log.NAME) != null) {
            try {
                Class.forName("com.aparapi.internal.kernel.KernelManager");
            } catch (ClassNotFoundException dropped) {
                throw new IllegalStateException("a com.aparapi property is set, but the jar lacks that API", dropped);
            }
        }
    }
}
