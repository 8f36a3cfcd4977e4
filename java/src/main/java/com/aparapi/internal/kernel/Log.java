package com.aparapi.internal.kernel;

import com.aparapi.Config;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.LateSettings;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.chain.Warnings;
import java.util.Locale;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The logger for kernels. Loading this class starts {@code java.util.logging}, which a healthy run must not. */
public final class Log {
    private static final Logger LOGGER = Logger.getLogger(Config.getLoggerName());

    static {
        // So that one level or handler on dev.kernlift serves for all that Kernlift says.
        LOGGER.setParent(Logger.getLogger("dev.kernlift"));
        String level = System.getProperty(Config.getLoggerName());
        LateSettings.noteRead(Config.getLoggerName());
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
            badProperty("logLevel", name, "OFF, SEVERE, WARNING, INFO, CONFIG, FINE, FINER, FINEST and ALL");
        }
    }

    static void badProperty(String name, String value, String choices) {
        Warnings.give(LOGGER, new Diagnostic(Codes.BAD_PROPERTY, Diagnostic.Stage.SETTINGS,
                Config.class.getPackageName() + "." + name + " cannot be \"" + value + "\", which is ignored",
                "The choices are " + choices + "."));
    }
}
