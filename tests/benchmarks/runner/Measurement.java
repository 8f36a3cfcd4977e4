package runner;

/**
 * What one JVM reported of one workload.
 *
 * @param milliseconds for the whole workload; NaN if it failed
 * @param share it did one part in so many of the work, and its time was multiplied
 * @param dataBytes the size of the workload's arrays
 * @param peakBytes the most memory that the process had resident
 * @param failure empty if there was none
 */
record Measurement(double milliseconds, int share, long dataBytes, long peakBytes, String failure) {
    static Measurement failed(String why) {
        return new Measurement(Double.NaN, 1, 0, 0, why);
    }

    boolean succeeded() {
        return failure.isEmpty();
    }

    /** The time as tables and charts show it. */
    String text() {
        return succeeded() ? (share > 1 ? "~" : "") + Figures.round(milliseconds) : "failed";
    }
}
