package workloads;

/** Runs a job as a parallel stream. */
final class StreamEngine implements Engine {
    private final Job job;

    StreamEngine(Job job) {
        this.job = job;
    }

    @Override
    public void run() {
        job.stream();
    }

    @Override
    public String[] finish() {
        return new String[] {"CPU", Main.JAVA};
    }
}
