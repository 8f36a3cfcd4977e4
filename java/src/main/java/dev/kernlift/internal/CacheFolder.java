package dev.kernlift.internal;

import com.aparapi.internal.kernel.KernelRunner;
import java.io.File;

/** Where built programs are kept between runs. */
final class CacheFolder {
    private CacheFolder() {
    }

    /** The folder that the settings name, else the user's own; empty for no cache. */
    static String path(Settings settings) {
        if (KernelRunner.BINARY_CACHING_DISABLED) {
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
