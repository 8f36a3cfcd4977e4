package dev.kernlift.internal.chain;

import dev.kernlift.Attempt;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.launch.Outcome;

/** One launch, as the fallback chain sees it. */
public interface Job {
    /** The class that holds the user's code. Each warning is given once for it. */
    Class<?> codeClass();

    /** What messages call that code. */
    default String name() {
        return codeClass().getName();
    }

    /** The work items of one pass. */
    long items();

    /** Runs on the OpenCL device of a step of the route. */
    Outcome runOnDevice(int step);

    /** Fetches any results that earlier launches left on a device; null if there can be none. */
    Outcome bringHome();

    /** Runs in Java, and gives the exception that a work item threw, or null. */
    Fault runInJava(Attempt.Place place);
}
