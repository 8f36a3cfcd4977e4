package dev.kernlift.internal.parallel;

/** A line in a stack trace that says for which index a function threw. It is suppressed, never thrown. */
final class FailedIndex extends Throwable {
    private static final long serialVersionUID = 1L;
    /** An exception that the user keeps and throws again and again must not grow without end. */
    private static final int MOST_SUPPRESSED = 8;

    private FailedIndex(String message) {
        super(message, null, false, false);
    }

    static void attach(Throwable thrown, String where) {
        if (thrown.getSuppressed().length < MOST_SUPPRESSED) {
            thrown.addSuppressed(new FailedIndex("thrown for " + where));
        }
    }

    @Override
    public String toString() {
        return getMessage();
    }
}
