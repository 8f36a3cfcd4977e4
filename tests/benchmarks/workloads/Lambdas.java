package workloads;

/** A job that is also written with {@code Parallel}. */
interface Lambdas {
    /** One run, with new lambda objects that capture the data. */
    void lambda();
}
