package dev.kernlift.testing;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

/** Assertions on messages, which show the whole message when they fail. */
public final class TextAssertions {
    private TextAssertions() {
    }

    public static void assertContains(String text, Object... parts) {
        for (Object part : parts) {
            assertTrue(text.contains(part.toString()), () -> "\"" + part + "\" is missing from:\n" + text);
        }
    }

    public static void assertLacks(String text, Object... parts) {
        for (Object part : parts) {
            assertFalse(text.contains(part.toString()), () -> "\"" + part + "\" should not be in:\n" + text);
        }
    }
}
