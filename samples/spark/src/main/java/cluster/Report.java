package cluster;

import dev.kernlift.Execution;
import java.io.Serializable;

/**
 * What an executor tells the driver program of one launch.
 *
 * @param assigned the address that Spark gave the task
 * @param used the address of the device that ran, or -1 for Java
 * @param built whether the launch had to build the kernel
 */
record Report(String executor, long process, String assigned, int used, boolean built, Execution execution)
        implements Serializable {
    boolean fellBack() {
        return used < 0;
    }

    String place() {
        return "executor %s (process %d), assigned gpu %s, ran %s".formatted(
                executor, process, assigned, fellBack() ? "in Java" : "on gpu " + used);
    }

    /** With no failed attempt and no note, the assigned device was never there to be tried. */
    String reasons() {
        return execution.diagnostics().isEmpty()
                ? "OpenCL shows this executor no gpu " + assigned + ", or kernlift.device rules it out\n" + execution
                : execution.toString();
    }
}
