package dev.kernlift.internal.chain;

import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.device.DeviceInfo;
import java.util.List;

/** One entry of a {@link Route}: an OpenCL device, a Java executor, or a device that was wanted and is not there. */
public final class Step {
    private final Attempt.Place place;
    private final DeviceInfo device;
    private final boolean chosen;
    private final List<Diagnostic> absence;
    /** Threads may race to make it, since it is immutable. */
    private Attempt success;

    private Step(Attempt.Place place, DeviceInfo device, boolean chosen, List<Diagnostic> absence) {
        this.place = place;
        this.device = device;
        this.chosen = chosen;
        this.absence = absence;
    }

    public static Step on(DeviceInfo device) {
        DeviceInfo.Type type = device.type();
        Attempt.Place place = type == DeviceInfo.Type.GPU ? Attempt.Place.GPU
                : type == DeviceInfo.Type.CPU ? Attempt.Place.CPU
                : type == DeviceInfo.Type.ACCELERATOR ? Attempt.Place.ACCELERATOR : Attempt.Place.OTHER_DEVICE;
        return new Step(place, device, false, List.of());
    }

    /** A Java executor. If the user has {@code chosen} it, {@code kernlift.fallback} does not rule it out. */
    public static Step inJava(Attempt.Place place, boolean chosen) {
        return new Step(place, null, chosen, List.of());
    }

    /** Counts as a failure, for the given reasons. */
    public static Step missing(List<Diagnostic> reasons) {
        return new Step(null, null, false, reasons);
    }

    /** Null for a missing device. */
    public Attempt.Place place() {
        return place;
    }

    /** Null unless this is an OpenCL device. */
    public DeviceInfo device() {
        return device;
    }

    /** The device with its driver and versions, or the executor. */
    public String description() {
        if (device != null) {
            return device.description();
        }
        return place == Attempt.Place.THREAD_POOL ? "the Java thread pool"
                : place == Attempt.Place.SEQUENTIAL ? "the calling Java thread" : "its alternative algorithm";
    }

    /** Records what came of this step. */
    public Attempt attempt(boolean ran, List<Diagnostic> diagnostics) {
        if (!ran || !diagnostics.isEmpty()) {
            return new Attempt(place, description(), ran, diagnostics);
        }
        if (success == null) {
            success = new Attempt(place, description(), true, diagnostics);
        }
        return success;
    }

    boolean isChosen() {
        return chosen;
    }

    List<Diagnostic> absence() {
        return absence;
    }
}
