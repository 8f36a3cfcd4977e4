package runner;

/** Ends the run with a message and an exit status. */
final class BenchException extends Exception {
    private static final long serialVersionUID = 1L;

    final int status;

    BenchException(int status, String message) {
        super(message);
        this.status = status;
    }

    static BenchException usage(String message) {
        return new BenchException(2, message);
    }
}
