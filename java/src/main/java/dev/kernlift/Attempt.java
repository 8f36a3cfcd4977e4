package dev.kernlift;

import java.io.Serializable;
import java.util.List;

/** One try at running a kernel in one place. Immutable. */
public final class Attempt implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The kinds of place where a kernel can run. */
    public enum Place {
        /** An OpenCL accelerator. */
        ACCELERATOR,
        /** An OpenCL GPU. */
        GPU,
        /** An OpenCL CPU device. */
        CPU,
        /** An OpenCL device of another type. */
        OTHER_DEVICE,
        /** The kernel's own {@code executeFallbackAlgorithm}. */
        ALTERNATIVE_ALGORITHM,
        /** Java, on several threads. */
        THREAD_POOL,
        /** Java, on the calling thread. */
        SEQUENTIAL;

        /** Whether it is an OpenCL device rather than Java. */
        public boolean isOpenCl() {
            return compareTo(OTHER_DEVICE) <= 0;
        }
    }

    private final Place place;
    private final String device;
    private final boolean ran;
    private final Diagnostic[] diagnostics;

    /** Makes a record of an attempt. */
    public Attempt(Place place, String device, boolean ran, List<Diagnostic> diagnostics) {
        this.place = place;
        this.device = device;
        this.ran = ran;
        this.diagnostics = diagnostics.toArray(new Diagnostic[0]);
    }

    /** The kind of place. */
    public Place place() {
        return place;
    }

    /** The device with its driver and versions, or the name of the Java executor. */
    public String device() {
        return device;
    }

    /** Whether the kernel ran here. It did even if one of its work items threw. */
    public boolean ran() {
        return ran;
    }

    /** Why the kernel did not run here; or, if it did, remarks such as that the device's arithmetic is inexact. */
    public List<Diagnostic> diagnostics() {
        return List.of(diagnostics);
    }

    /** The place and what came of it, then each diagnostic in full. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(ran ? "ran on " : "did not run on ").append(device);
        for (Diagnostic diagnostic : diagnostics) {
            text.append("\n  ").append(diagnostic.toString().replace("\n", "\n  "));
        }
        return text.toString();
    }
}
