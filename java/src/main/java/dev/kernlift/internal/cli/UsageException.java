package dev.kernlift.internal.cli;

/** The command line is wrong. {@link Main} prints the message and the usage. */
final class UsageException extends Exception {
    private static final long serialVersionUID = 1L;

    UsageException(String message) {
        super(message);
    }
}
