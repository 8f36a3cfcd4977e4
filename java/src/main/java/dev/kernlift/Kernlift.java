package dev.kernlift;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.internal.kernel.KernelAccess;
import dev.kernlift.internal.parallel.Records;
import java.util.Optional;

/** Questions about kernels and lambdas. One about a kernel waits for an execute of that kernel that is under way. */
public final class Kernlift {
    private Kernlift() {
    }

    /** The record of the kernel's last execute, whether it returned or threw; nothing before the first. */
    public static Optional<Execution> lastExecution(Kernel kernel) {
        synchronized (kernel) {
            return Optional.ofNullable(KernelAccess.runnerOf(kernel).lastExecution());
        }
    }

    /**
     * The record of the last call of {@link Parallel} on this thread, whether it returned or threw; nothing before the
     * first. A call with no indices has no attempts.
     */
    public static Optional<Execution> lastExecution() {
        return Records.last();
    }

    /** The process's totals so far. */
    public static Statistics statistics() {
        return new Statistics();
    }

    /**
     * Runs the code, and explains each call of {@link Parallel} that it makes on this thread as
     * {@link #explain(Kernel, Range)} does a kernel. For a batch it also says what each line queues, waits for or
     * copies.
     */
    public static String explain(Runnable code) {
        return Records.explain(code);
    }

    /**
     * Says what executing the range would do on the kernel's first OpenCL device, or on a typical GPU if it has none.
     * Nothing is built or run.
     *
     * @return the OpenCL C annotated with Java lines, what is copied each way, the checks that remain and each
     *     optimisation with its reason; or else why the kernel cannot run there
     */
    public static String explain(Kernel kernel, Range range) {
        synchronized (kernel) {
            return KernelAccess.runnerOf(kernel).explain(kernel, range);
        }
    }
}
