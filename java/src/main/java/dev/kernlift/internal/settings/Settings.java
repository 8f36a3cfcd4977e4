package dev.kernlift.internal.settings;

import dev.kernlift.Diagnostic;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Every {@code kernlift.*} property and {@code KERNLIFT_*} variable, read once. Immutable. */
public final class Settings {
    /** What may follow a device's failure. */
    public enum Fallback {
        /** The other devices, then Java. */
        ALL,
        /** The other devices, never Java. */
        DEVICES,
        /** Nothing: the first failure throws. */
        NONE
    }

    /** What {@code kernlift.disable} can turn off. */
    public enum Optimisation {
        PROOFS, PERMUTE, BLOCK, VECTORIZE, OVERLAP, PIN, BATCH, WARM_UP,
        FUSE_CHAINS, FUSE_REDUCTIONS, FUSE_EPILOGUES, FUSE_SIBLINGS, FUSE_LOOPS;

        /** Whether a term of the setting covers it. */
        boolean isNamedBy(String term) {
            return "all".equals(term) || term().equals(term) || term().startsWith(term + "-");
        }

        String term() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** The term of {@code kernlift.device} for the thread pool. */
    public static final String JAVA = "java";

    /** About what the builds of its rivals take. */
    private static final int LONG_RUN_MILLISECONDS = 3000;

    private static volatile Settings current;

    private final Map<String, String> given;
    private final List<String> device;
    private final Fallback fallback;
    private final boolean fastMath;
    private final boolean reorder;
    private final int tuneAfterMilliseconds;
    private final boolean sharedMemory;
    private final String cache;
    private final String library;
    private final String hostRoot;
    private final boolean[] isDisabled = new boolean[Optimisation.values().length];
    private final List<Diagnostic> problems;

    /** Reads the given sources rather than the process's. */
    public Settings(Properties properties, Map<String, String> environment) {
        SettingsReader reader = new SettingsReader(properties, environment);
        given = reader.given();
        device = reader.list("device");
        fallback = Fallback.valueOf(upper(reader.degree("fallback", List.of("all", "devices", "none"))));
        fastMath = reader.flag("fastMath", false);
        reorder = reader.flag("reorder", false);
        tuneAfterMilliseconds = Map.of("long", LONG_RUN_MILLISECONDS, "all", 1, "none", 0)
                .get(reader.degree("tune", List.of("long", "all", "none")));
        sharedMemory = reader.flag("sharedMemory", true);
        cache = reader.path("cache");
        library = reader.pathOrDefault("library",
                "Leave it unset for the system's OpenCL. To use no OpenCL at all, set kernlift.device=java.");
        String root = reader.path("hostRoot");
        hostRoot = SettingsReader.meansNo(root) ? "" : root;
        List<String> switches = new ArrayList<>();
        for (Optimisation optimisation : Optimisation.values()) {
            switches.add(optimisation.term());
        }
        switches.addAll(List.of("fuse", "all"));
        for (String term : reader.choices("disable", switches)) {
            for (Optimisation optimisation : Optimisation.values()) {
                isDisabled[optimisation.ordinal()] |= optimisation.isNamedBy(term);
            }
        }
        problems = reader.finish();
    }

    /** The process's settings. The first call reads them, and logs one warning if there are {@link #problems}. */
    public static Settings get() {
        Settings settings = current;
        return settings != null ? settings : readAndWarn();
    }

    /**
     * Reads the process's settings again, and logs nothing. {@code library} and {@code hostRoot} have no effect once
     * devices have been listed.
     */
    public static synchronized Settings reload() {
        current = new Settings(System.getProperties(), System.getenv());
        return current;
    }

    private static synchronized Settings readAndWarn() {
        if (current == null && !reload().problems.isEmpty()) {
            List<String> lines = new ArrayList<>();
            for (Diagnostic problem : current.problems) {
                lines.add(problem.toString());
            }
            warn(String.join("\n", lines));
        }
        return current;
    }

    /** The properties that have been given other values since the process's settings were read, with those values. */
    static Map<String, String> changedSinceRead() {
        Settings read = get();
        Map<String, String> now = new SettingsReader(System.getProperties(), System.getenv()).given();
        now.entrySet().removeAll(read.given.entrySet());
        // A variable comes to light when the property that hid it is cleared.
        now.keySet().removeAll(System.getenv().keySet());
        return now;
    }

    /** The terms that {@code kernlift.device} would have with this text. */
    public static List<String> termsOf(String text) {
        Properties one = new Properties();
        one.setProperty("kernlift.device", text);
        return new SettingsReader(one, Map.of()).list("device");
    }

    static void warn(String text) {
        Logger.getLogger("dev.kernlift").logp(Level.WARNING, "Kernlift", null, text);
    }

    private static String upper(String text) {
        return text.toUpperCase(Locale.ROOT);
    }

    /** The terms of {@code kernlift.device} in lower case; none when it is not set. */
    public List<String> device() {
        return device;
    }

    /** Whether {@code kernlift.device} starts with {@code java}, so that it chooses no OpenCL device. */
    public boolean isJavaFirst() {
        return device.indexOf(JAVA) == 0;
    }

    public Fallback fallback() {
        return fallback;
    }

    public boolean fastMath() {
        return fastMath || reorder;
    }

    /** Whether devices may take sums of floats in any order. */
    public boolean reorder() {
        return reorder;
    }

    /** How long a kernel runs before other schedules are timed against its own; 0 for never. */
    public int tuneAfterMilliseconds() {
        return tuneAfterMilliseconds;
    }

    /** False forces real copies on every device. */
    public boolean sharedMemory() {
        return sharedMemory;
    }

    public boolean isCacheOff() {
        return SettingsReader.meansNo(cache);
    }

    /** The cache's folder; empty for the default one, and when the cache is off. */
    public String cacheFolder() {
        return isCacheOff() ? "" : cache;
    }

    /** The only OpenCL library to use; empty for the system's. */
    public String library() {
        return library;
    }

    /** The folder that stands for {@code /} when the machine is examined; empty for the real one. */
    public String hostRoot() {
        return hostRoot;
    }

    public boolean isEnabled(Optimisation optimisation) {
        return !isDisabled[optimisation.ordinal()];
    }

    /** Misspelt names and values. Each was ignored, so that its setting has the default. */
    public List<Diagnostic> problems() {
        return problems;
    }
}
