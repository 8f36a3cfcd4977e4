package dev.kernlift.internal.settings;

import java.io.File;
import java.util.function.BooleanSupplier;

/** Where built programs are kept between runs. */
public final class CacheFolder {
    private static volatile BooleanSupplier isForbidden;

    private CacheFolder() {
    }

    /** Lets an API that has its own switch for the cache turn it off. */
    public static void forbidWhile(BooleanSupplier condition) {
        isForbidden = condition;
    }

    /** The folder that the settings name, else the user's own; empty for no cache. */
    public static String path(Settings settings) {
        if (isForbidden != null && isForbidden.getAsBoolean()) {
            return "";
        }
        if (settings.isCacheOff() || !settings.cacheFolder().isEmpty()) {
            return settings.cacheFolder();
        }
        File caches = cachesOf(System.getProperty("os.name"));
        return caches.isAbsolute() ? new File(caches, "kernlift").getPath() : "";
    }

    private static File cachesOf(String system) {
        String chosen = System.getenv(system.startsWith("Windows") ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
        if (chosen != null && new File(chosen).isAbsolute()) {
            return new File(chosen);
        }
        return new File(System.getProperty("user.home", ""), system.startsWith("Mac") ? "Library/Caches" : ".cache");
    }
}
