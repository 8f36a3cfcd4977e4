package dev.kernlift.internal.settings;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * Warns of a system property that was set after Kernlift had read it. Each kernel class and lambda has one of these,
 * which looks at the properties at its first launches and then ever more rarely.
 */
public final class LateSettings {
    private static final int FIRST_LAUNCHES = 16;
    private static final int LONGEST_GAP_BITS = 12;
    /** The properties of Aparapi's API that have been read, with the values that they had. */
    private static final Map<String, String> READ = new HashMap<>();
    private static final Set<String> REPORTED = new HashSet<>();
    private static volatile Glance lastGlance = new Glance(new Properties());

    // Threads may race on these two, which at worst moves a look.
    private int untilNextLook;
    private int looks;

    /** What tells of nearly any late setting. Reading all properties would take longer than a short launch. */
    private static final class Glance {
        private final int count;
        private final Map<String, String> settings = new HashMap<>();

        Glance(Properties properties) {
            count = properties.size();
            for (String name : properties.stringPropertyNames()) {
                String lower = name.toLowerCase(Locale.ROOT);
                if (lower.contains("kernlift") || lower.contains("aparapi")) {
                    settings.put(name, properties.getProperty(name, ""));
                }
            }
        }

        boolean hasValuesOf(Properties properties) {
            for (Map.Entry<String, String> setting : settings.entrySet()) {
                if (!setting.getValue().equals(properties.getProperty(setting.getKey()))) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Notes that a later change to a property, which is not one of {@link Settings}, will have no effect. */
    public static synchronized void noteRead(String property) {
        READ.put(property, System.getProperty(property));
    }

    public void countLaunch() {
        if (--untilNextLook < 0) {
            look();
        }
    }

    private void look() {
        looks += looks < FIRST_LAUNCHES + LONGEST_GAP_BITS ? 1 : 0;
        untilNextLook = looks < FIRST_LAUNCHES ? 0 : 1 << looks - FIRST_LAUNCHES;
        Properties properties = System.getProperties();
        Glance last = lastGlance;
        // Most late settings are new properties, for which their number is enough.
        boolean readsValues = looks <= 2 || looks >= FIRST_LAUNCHES;
        if (last.count != properties.size() || readsValues && !last.hasValuesOf(properties)) {
            lastGlance = new Glance(properties);
            for (Map.Entry<String, String> late : findUnreported().entrySet()) {
                Settings.warn(describe(late.getKey(), late.getValue()).toString());
            }
        }
    }

    private static synchronized Map<String, String> findUnreported() {
        Map<String, String> changed = Settings.changedSinceRead();
        for (Map.Entry<String, String> read : READ.entrySet()) {
            String value = System.getProperty(read.getKey());
            if (value != null && !value.equals(read.getValue())) {
                changed.put(read.getKey(), value);
            }
        }
        changed.keySet().removeAll(REPORTED);
        REPORTED.addAll(changed.keySet());
        return changed;
    }

    private static Diagnostic describe(String name, String value) {
        return new Diagnostic(SetupCodes.LATE_SETTING, Diagnostic.Stage.SETTINGS,
                name + " was set to \"" + value + "\" after Kernlift had read it, so that value is ignored",
                "Set it before the first use of a Kernel, a Range, a Device or Parallel, or start Java with -D" + name
                        + "=" + value + ".");
    }
}
