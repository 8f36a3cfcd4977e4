package dev.kernlift.internal.device;

import dev.kernlift.internal.settings.Settings;
import java.util.List;

/** A choice of devices that takes the place of {@code kernlift.device} for one thread's lambdas, for a while. */
public final class DeviceScope {
    private static final ThreadLocal<DeviceScope> OF_THREAD = new ThreadLocal<>();
    /** Spares launches the look-up. Only a thread that has set it itself depends on it. */
    private static boolean hasBeenEntered;

    private final List<String> terms;
    private final DeviceChoice choice;

    /** Takes a text as that setting does. */
    public DeviceScope(String text) {
        terms = Settings.termsOf(text);
        choice = new DeviceChoice("Parallel.on", terms,
                terms.indexOf(Settings.JAVA) == 0 ? List.of() : Devices.defaultOrder());
    }

    /** A scope whose launches take the way that they would to a device of this kind, and then do nothing. */
    public DeviceScope(DeviceInfo model) {
        terms = List.of(model.type().label());
        choice = new DeviceChoice(terms, List.of(model.dummy()));
    }

    /** That of the calling thread, or null. */
    public static DeviceScope current() {
        return hasBeenEntered ? OF_THREAD.get() : null;
    }

    /** Makes a scope, or null for none, the calling thread's. Gives the one that it had. */
    public static DeviceScope swap(DeviceScope scope) {
        DeviceScope outer = current();
        if (scope != null) {
            hasBeenEntered = true;
            OF_THREAD.set(scope);
        } else {
            OF_THREAD.remove();
        }
        return outer;
    }

    public List<String> terms() {
        return terms;
    }

    public DeviceChoice choice() {
        return choice;
    }
}
