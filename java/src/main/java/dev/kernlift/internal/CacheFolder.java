package dev.kernlift.internal;

import java.io.File;

/** Where built programs are kept between runs. */
final class CacheFolder {
    private CacheFolder() {
    }

    /** The folder that the settings name, else the user's own; empty for no cache. */
    static String path(Settings settings) {
        if (settings.isCacheOff() || !settings.cacheFolder().isEmpty()) {
            return settings.cacheFolder();
        }
        String base = System.getenv("XDG_CACHE_HOME");
        File caches = base != null && new File(base).isAbsolute()
                ? new File(base) : new File(System.getProperty("user.home", ""), ".cache");
        return caches.isAbsolute() ? new File(caches, "kernlift").getPath() : "";
    }
}
