package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.device.DeviceInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Describes the known flaws for which some kernels pass a device over. The translator decides which kernels. */
public final class Flaws {
    private Flaws() {
    }

    /** The kinds of kernel that avoid the device, each with the reason. Most devices have none. */
    public static List<String> of(DeviceInfo device) {
        List<String> flaws = new ArrayList<>();
        if (device.maxLoopIterations() > 0) {
            flaws.add("long loops, which it ends after " + device.maxLoopIterations() + " iterations");
        }
        if (device.hasBrokenDoubles()) {
            flaws.add("doubles, which it gets wrong");
        }
        if (device.hasFlawedFloats()) {
            flaws.add("floats, which it may flush to zero");
        }
        return flaws;
    }

    /** A finding if the device has any. */
    static Optional<Diagnostic> finding(DeviceInfo device) {
        List<String> flaws = of(device);
        if (flaws.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Diagnostic(SetupCodes.FLAWED_DEVICE, Diagnostic.Stage.DISCOVERY,
                device.name() + " cannot give Java's answer for every kernel, and is passed over for those with "
                        + String.join("; ", flaws),
                "To run those kernels on a device too, install the OpenCL driver of your GPU's maker, or PoCL for the "
                        + "CPU.").withDevice(device.description()));
    }
}
