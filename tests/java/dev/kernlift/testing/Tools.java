package dev.kernlift.testing;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** What scripts/test installs for the tests. */
public final class Tools {
    private Tools() {
    }

    /** The folder that a property names. Without it a test is skipped, but never in CI. */
    public static Path folder(String property) {
        String value = System.getProperty(property, "");
        assertFalse(value.isEmpty() && System.getenv("CI") != null, property + " is not set");
        assumeTrue(!value.isEmpty(), property + " is not set");
        return Path.of(value);
    }
}
