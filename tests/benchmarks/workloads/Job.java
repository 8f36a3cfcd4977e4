package workloads;

import com.aparapi.Kernel;
import java.util.List;

/** One problem with its data, written three ways: as a kernel, as a parallel stream and in OpenCL C. */
abstract class Job {
    /** The kernel that {@link #execute} runs, or ran last. */
    abstract Kernel kernel();

    abstract void execute();

    abstract void stream();

    /** Builds the hand-written kernel and binds it. The result queues one run. */
    abstract Runnable byHand(HandDevice device);

    /** The primitive arrays that a run reads. */
    abstract List<Object> inputs();

    /** The other primitive arrays. */
    abstract List<Object> outputs();

    /** Undoes a run, if the next would start from its results. */
    void reset() {}

    /** Moves what the hand-written kernel gave to where {@link #check} looks, if that is another place. */
    void adoptFromHand() {}

    /** Throws unless the last run gave the right answer. */
    abstract void check(Accuracy accuracy);
}
