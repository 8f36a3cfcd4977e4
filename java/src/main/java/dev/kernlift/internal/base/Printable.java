package dev.kernlift.internal.base;

/** A driver's text may hold control characters, which must not reach a terminal. */
public final class Printable {
    private Printable() {
    }

    /** The text with a question mark for each control character but tabs and line ends. */
    public static String of(String text) {
        return text.replace("\r\n", "\n").replaceAll("[\\p{Cc}&&[^\n\t]]", "?");
    }
}
