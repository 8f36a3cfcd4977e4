package workloads;

/** One way of running one job. */
interface Engine {
    /** Untimed, after the job has been reset. */
    default void refresh() {}

    /** What is timed. */
    void run();

    /** Brings the results to the job's arrays, and gives the type and the name of the device that made them. */
    String[] finish();
}
