package dev.kernlift.internal.chain;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Says why there is no device of the kind that was wanted. */
public final class Absence {
    private Absence() {
    }

    /**
     * Gives the reasons, and never none.
     *
     * @param wanted such as {@code the execution mode GPU}
     */
    public static List<Diagnostic> of(String wanted) {
        if (Devices.defaultOrder().isEmpty()) {
            return NoOpenCl.REASONS;
        }
        StringJoiner present = new StringJoiner(", ");
        for (DeviceInfo device : Devices.defaultOrder()) {
            present.add(device.id() + " (" + device.name() + ")");
        }
        return List.of(new Diagnostic(Codes.NO_DEVICE_OF_TYPE, Diagnostic.Stage.DISCOVERY,
                "no OpenCL device suits " + wanted + "; the devices are " + present,
                "Leave the choice to Kernlift (the mode AUTO, no preferences) to use the best of these. If one is "
                        + "missing, `java -jar kernlift.jar doctor` says why."));
    }

    private static final class NoOpenCl {
        static final List<Diagnostic> REASONS = find();

        private static List<Diagnostic> find() {
            List<Diagnostic> reasons = new ArrayList<>();
            reasons.add(new Diagnostic(Codes.NO_OPENCL, Diagnostic.Stage.DISCOVERY, "there is no usable OpenCL device",
                    "`java -jar kernlift.jar doctor` examines this machine. If Java is where you want kernels to "
                            + "run, say so with -Dkernlift.device=java."));
            reasons.addAll(Devices.diagnostics());
            return List.copyOf(reasons);
        }
    }
}
