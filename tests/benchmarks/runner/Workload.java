package runner;

import java.util.List;

/**
 * One row of the table.
 *
 * @param job as {@code workloads.Main} names it
 * @param repeats 0 to time the first run of a JVM, with all that it has to set up
 * @param javaShare at a GPU's sizes, the contenders in Java do one part in so many of the work
 */
record Workload(String name, String job, int repeats, int javaShare) {
    static final List<Workload> ALL = List.of(
            new Workload("matmul-resident", "matmul", 5, 256),
            new Workload("matmul-resident-fast", "matmul", 5, 256),
            new Workload("matmul", "matmul", 5, 256),
            new Workload("nbody", "nbody", 5, 64),
            new Workload("nbody-fast", "nbody", 5, 64),
            new Workload("mandelbrot", "mandelbrot", 5, 16),
            new Workload("black-scholes", "black-scholes", 5, 4),
            new Workload("heat", "heat", 5, 10),
            new Workload("histogram", "histogram", 5, 16),
            new Workload("saxpy", "saxpy", 5, 1),
            new Workload("saxpy-resident", "saxpy", 21, 1),
            new Workload("gather-resident", "gather", 21, 1),
            new Workload("sparse-resident", "sparse", 21, 1),
            new Workload("launch", "launch", 4001, 1),
            new Workload("launch-resident", "launch", 4001, 1),
            new Workload("lambda-matmul-resident", "lambda-matmul", 5, 256),
            new Workload("lambda-launch", "lambda-launch", 4001, 1),
            new Workload("lambda-launch-resident", "lambda-launch", 4001, 1),
            new Workload("lambda-sum-resident", "lambda-sum", 101, 1),
            new Workload("new-kernel-per-call", "new-kernel", 31, 1),
            new Workload("first-launch", "launch", 0, 1));

    boolean isResident() {
        return name.contains("-resident");
    }

    boolean allowsFastMath() {
        return name.endsWith("-fast");
    }

    boolean isColdStart() {
        return repeats == 0;
    }
}
