package dev.kernlift.internal.cli;

import java.time.Duration;

/** The arguments of the commands that start drivers in child processes. */
final class ProbeOptions {
    static final String USAGE = "[--json] [--timeout SECONDS]";
    private static final String DEFAULT_SECONDS = "60";

    private final boolean json;
    private final Duration timeout;

    ProbeOptions(Arguments arguments) throws UsageException {
        json = arguments.flag("--json");
        String seconds = arguments.option("--timeout").orElse(DEFAULT_SECONDS).strip();
        if (!seconds.matches("0*[1-9]\\d{0,5}")) {
            throw new UsageException("--timeout takes whole seconds from 1 to 999999, not \"" + seconds + "\"");
        }
        timeout = Duration.ofSeconds(Long.parseLong(seconds));
    }

    boolean json() {
        return json;
    }

    /** How long each child may take. */
    Duration timeout() {
        return timeout;
    }
}
