package dev.kernlift.internal.settings;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Reads settings as people type and save them, and keeps a diagnostic for each that it cannot understand. */
final class SettingsReader {
    private static final String PREFIX = "kernlift";
    private static final char UNDECODABLE = '\uFFFD';
    private static final List<String> YES = List.of("true", "yes", "on", "1", "enabled", "enable");
    private static final List<String> NO = List.of("false", "no", "off", "0", "disabled", "disable", "none", "never");
    private static final List<String> DEFAULT = List.of("default", "auto");

    /** The name as it was written and the clean value of each setting not yet asked for, by {@link #key}. */
    private final Map<String, Map.Entry<String, String>> unread = new TreeMap<>();
    private final List<String> known = new ArrayList<>();
    private final List<Diagnostic> problems = new ArrayList<>();

    /** A property beats a variable, unless it is empty. */
    SettingsReader(Properties properties, Map<String, String> environment) {
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            offer(variable.getKey(), variable.getValue(), '_');
        }
        for (String name : properties.stringPropertyNames()) {
            offer(name, properties.getProperty(name), '.');
        }
    }

    /**
     * A path or a name in its own letter case, with a leading {@code ~} expanded. It is empty when it is not set, or is
     * a word that asks for the default.
     */
    String path(String name) {
        Map.Entry<String, String> setting = take(name);
        String value = setting.getValue();
        if (value.indexOf(UNDECODABLE) >= 0) {
            problems.add(new Diagnostic(SetupCodes.BAD_SETTING_VALUE, Diagnostic.Stage.SETTINGS,
                    setting.getKey() + " has characters that the JVM could not decode in this locale, and was ignored",
                    "Start Java with LC_ALL=C.UTF-8."));
            return "";
        }
        if (meansYes(value) || DEFAULT.contains(lower(value))) {
            return "";
        }
        return "~".equals(value) || value.startsWith("~/")
                ? System.getProperty("user.home") + value.substring(1) : value;
    }

    /** A comma list in lower case. */
    List<String> list(String name) {
        return split(take(name).getValue());
    }

    /** As {@link #path}, for a setting that cannot be turned off. {@code remedy} is for those who try. */
    String pathOrDefault(String name, String remedy) {
        Map.Entry<String, String> setting = unread.get(key(name));
        String value = path(name);
        if (meansNo(value)) {
            problems.add(new Diagnostic(SetupCodes.BAD_SETTING_VALUE, Diagnostic.Stage.SETTINGS,
                    setting.getKey() + " takes a path, so \"" + value + "\" was ignored", remedy));
            return "";
        }
        return value;
    }

    boolean flag(String name, boolean otherwise) {
        Map.Entry<String, String> given = unread.get(key(name));
        Map.Entry<String, String> setting = take(name);
        String value = setting.getValue();
        if (meansYes(value) || meansNo(value)) {
            return meansYes(value);
        }
        // An empty variable is how a script unsets one, but -Dname is how a person turns something on.
        if (given != null && value.isEmpty() && !isVariable(given.getKey())) {
            problems.add(new Diagnostic(SetupCodes.BAD_SETTING_VALUE, Diagnostic.Stage.SETTINGS,
                    given.getKey() + " has no value, and was ignored",
                    "Write -D" + given.getKey() + "=true or -D" + given.getKey() + "=false."));
        }
        reject(setting.getKey(), value, List.of("true", "false"));
        return otherwise;
    }

    /** One of some choices, which go from the most to the least. The first is the default, and is what yes means. */
    String degree(String name, List<String> choices) {
        Map.Entry<String, String> setting = take(name);
        String value = lower(setting.getValue());
        if (choices.contains(value)) {
            return value;
        }
        if (!meansYes(value) && !meansNo(value)) {
            reject(setting.getKey(), setting.getValue(), choices);
        }
        return choices.get(meansNo(value) ? choices.size() - 1 : 0);
    }

    /** Any number of some choices. No means none of them. */
    List<String> choices(String name, List<String> choices) {
        Map.Entry<String, String> setting = take(name);
        List<String> chosen = new ArrayList<>();
        for (String value : split(setting.getValue())) {
            if (choices.contains(value)) {
                chosen.add(value);
            } else if (!meansNo(value)) {
                reject(setting.getKey(), value, choices);
            }
        }
        return chosen;
    }

    /** The settings that have not been asked for: each one's name as it was written, and its clean value. */
    Map<String, String> given() {
        Map<String, String> given = new TreeMap<>();
        for (Map.Entry<String, String> setting : unread.values()) {
            given.put(setting.getKey(), setting.getValue());
        }
        return given;
    }

    static boolean meansNo(String value) {
        return NO.contains(lower(value));
    }

    /** All problems, among them each setting that nobody asked for. */
    List<Diagnostic> finish() {
        for (Map.Entry<String, String> setting : unread.values()) {
            List<String> names = new ArrayList<>();
            for (String name : known) {
                names.add(isVariable(setting.getKey())
                        ? (PREFIX + "_" + name.replaceAll("[A-Z]", "_$0")).toUpperCase(Locale.ROOT)
                        : PREFIX + "." + name);
            }
            problems.add(new Diagnostic(SetupCodes.UNKNOWN_SETTING, Diagnostic.Stage.SETTINGS,
                    setting.getKey() + " is not a setting, and was ignored",
                    "The settings are " + String.join(", ", names) + "."));
        }
        return List.copyOf(problems);
    }

    private void offer(String rawName, String rawValue, char separator) {
        String name = clean(rawName);
        if (name.length() > PREFIX.length() && name.charAt(PREFIX.length()) == separator
                && name.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
            String key = key(name.substring(PREFIX.length()));
            String value = clean(rawValue);
            if (!value.isEmpty() || !unread.containsKey(key)) {
                unread.put(key, Map.entry(name, value));
            }
        }
    }

    private Map.Entry<String, String> take(String name) {
        known.add(name);
        Map.Entry<String, String> setting = unread.remove(key(name));
        return setting != null ? setting : Map.entry(name, "");
    }

    /** An empty value stands for no value, and so does a word that asks for the default. */
    private void reject(String name, String value, List<String> choices) {
        if (!value.isEmpty() && !DEFAULT.contains(lower(value))) {
            problems.add(new Diagnostic(SetupCodes.BAD_SETTING_VALUE, Diagnostic.Stage.SETTINGS,
                    name + " has the unknown value \"" + value + "\", which was ignored",
                    "The choices are " + String.join(", ", choices) + "."));
        }
    }

    private static boolean meansYes(String value) {
        return YES.contains(lower(value));
    }

    private static boolean isVariable(String name) {
        return name.charAt(PREFIX.length()) == '_';
    }

    private static List<String> split(String text) {
        List<String> items = new ArrayList<>();
        for (String part : text.split(",")) {
            String item = lower(clean(part));
            if (!item.isEmpty()) {
                items.add(item);
            }
        }
        return List.copyOf(items);
    }

    /** The same for {@code fastMath}, {@code FAST_MATH} and {@code fast-math}. */
    private static String key(String name) {
        return lower(name).replace("_", "").replace("-", "").replace(".", "");
    }

    /** Without the spaces, line ends, byte-order marks and quotes that files of variables leave around text. */
    private static String clean(String raw) {
        String text = raw.replace("\uFEFF", "").replace('\u00A0', ' ').strip();
        boolean quoted = text.length() >= 2 && "\"'".indexOf(text.charAt(0)) >= 0
                && text.indexOf(text.charAt(0), 1) == text.length() - 1;
        return quoted ? text.substring(1, text.length() - 1).strip() : text;
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
