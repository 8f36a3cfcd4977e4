package dev.kernlift.testing;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/**
 * What the device under test is known to lack, such as doubles. scripts/test-drivers gives a pattern for the codes of
 * those refusals in {@code TEST_DEVICE_LACKS}. In any other run it is unset, and nothing is skipped.
 */
final class KnownLacks {
    private static final String CODES = System.getenv("TEST_DEVICE_LACKS");

    private KnownLacks() {
    }

    /** Skips the current test if one of the texts tells of such a refusal. */
    static void skipIfAmong(List<String> texts) {
        if (CODES != null && texts.stream().anyMatch(Pattern.compile(CODES).asPredicate())) {
            Assumptions.abort("the device lacks what this test needs: " + CODES);
        }
    }
}
