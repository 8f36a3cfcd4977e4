package dev.kernlift.internal.chain;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.settings.LateSettings;
import java.util.Locale;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The logger for launches. Loading this class starts {@code java.util.logging}, which a healthy run must not. */
public final class Log {
    /** As in Aparapi, this names both the logger and the property that sets its level. */
    public static final String NAME = "com.aparapi.logLevel";
    private static final Logger LOGGER = Logger.getLogger(NAME);

    static {
        // So that one level or handler on dev.kernlift serves for all that Kernlift says.
        LOGGER.setParent(Logger.getLogger("dev.kernlift"));
        String level = System.getProperty(NAME);
        LateSettings.noteRead(NAME);
        if (level != null) {
            setLevel(level);
        }
    }

    private Log() {
    }

    public static Logger logger() {
        return LOGGER;
    }

    /** Applies the property {@code logLevel}. A root handler is only ever opened further, since others use it too. */
    private static void setLevel(String name) {
        try {
            Level level = Level.parse(name.strip().toUpperCase(Locale.ROOT));
            LOGGER.getParent().setLevel(level);
            LOGGER.setLevel(level);
            for (Handler handler : Logger.getLogger("").getHandlers()) {
                if (handler.getLevel().intValue() > level.intValue()) {
                    handler.setLevel(level);
                }
            }
        } catch (IllegalArgumentException unknown) {
            badProperty(NAME, name, "OFF, SEVERE, WARNING, INFO, CONFIG, FINE, FINER, FINEST and ALL");
        }
    }

    public static void badProperty(String name, String value, String choices) {
        Warnings.give(new Diagnostic(Codes.BAD_PROPERTY, Diagnostic.Stage.SETTINGS,
                name + " cannot be \"" + value + "\", which is ignored",
                "The choices are " + choices + "."));
    }
}
