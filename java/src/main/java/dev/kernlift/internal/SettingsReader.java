package dev.kernlift.internal;

import dev.kernlift.Diagnostic;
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
    private static final List<String> YES = List.of("true", "yes", "on", "1");
    private static final List<String> NO = List.of("false", "no", "off", "0");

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

    /** A path or a name in its own letter case, with a leading {@code ~} expanded; empty when it is not set. */
    String path(String name) {
        Map.Entry<String, String> setting = take(name);
        String value = setting.getValue();
        if (value.indexOf(UNDECODABLE) >= 0) {
            problems.add(new Diagnostic(SetupCodes.BAD_SETTING_VALUE, Diagnostic.Stage.SETTINGS,
                    setting.getKey() + " has characters that the JVM could not decode in this locale, and was ignored",
                    "Start Java with LC_ALL=C.UTF-8."));
            return "";
        }
        return "~".equals(value) || value.startsWith("~/")
                ? System.getProperty("user.home") + value.substring(1) : value;
    }

    /** A comma list in lower case. */
    List<String> list(String name) {
        return split(take(name).getValue());
    }

    boolean flag(String name, boolean otherwise) {
        Map.Entry<String, String> setting = take(name);
        String value = lower(setting.getValue());
        if (YES.contains(value) || NO.contains(value)) {
            return YES.contains(value);
        }
        reject(setting.getKey(), setting.getValue(), List.of("true", "false"));
        return otherwise;
    }

    String choice(String name, String otherwise, List<String> choices) {
        Map.Entry<String, String> setting = take(name);
        String value = lower(setting.getValue());
        if (choices.contains(value)) {
            return value;
        }
        reject(setting.getKey(), setting.getValue(), choices);
        return otherwise;
    }

    List<String> choices(String name, List<String> choices) {
        Map.Entry<String, String> setting = take(name);
        List<String> chosen = new ArrayList<>();
        for (String value : split(setting.getValue())) {
            if (choices.contains(value)) {
                chosen.add(value);
            } else {
                reject(setting.getKey(), value, choices);
            }
        }
        return chosen;
    }

    /** All problems, among them each setting that nobody asked for. */
    List<Diagnostic> finish() {
        for (Map.Entry<String, String> setting : unread.values()) {
            boolean isVariable = setting.getKey().charAt(PREFIX.length()) == '_';
            List<String> names = new ArrayList<>();
            for (String name : known) {
                names.add(isVariable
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

    /** An empty value stands for no value. */
    private void reject(String name, String value, List<String> choices) {
        if (!value.isEmpty()) {
            problems.add(new Diagnostic(SetupCodes.BAD_SETTING_VALUE, Diagnostic.Stage.SETTINGS,
                    name + " has the unknown value \"" + value + "\", which was ignored",
                    "The choices are " + String.join(", ", choices) + "."));
        }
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
