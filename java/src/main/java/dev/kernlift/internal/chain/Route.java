package dev.kernlift.internal.chain;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.device.DeviceInfo;
import java.util.ArrayList;
import java.util.List;

/** The places that one launch may try, in order. */
public final class Route {
    final List<Step> steps = new ArrayList<>();
    List<Diagnostic> notes = List.of();
    boolean wantsGpu;
    /** The device of the first step, or null. */
    DeviceInfo leader;
    /** The first step that is not missing, or null. */
    private Step start;

    public void add(Step step) {
        start = start == null && step.place() != null ? step : start;
        leader = steps.isEmpty() ? step.device() : leader;
        steps.add(step);
    }

    public Step step(int index) {
        return steps.get(index);
    }

    public int size() {
        return steps.size();
    }

    /** The first OpenCL device, or null. */
    public DeviceInfo firstDevice() {
        if (leader != null) {
            return leader;
        }
        int index = firstOpenClStep();
        return index < 0 ? null : step(index).device();
    }

    /** The index of that device's step, or -1. */
    public int firstOpenClStep() {
        for (int index = 0; index < steps.size(); index++) {
            if (step(index).device() != null) {
                return index;
            }
        }
        return -1;
    }

    /** Sets what the user is to hear of even if the first step succeeds. */
    public void setNotes(List<Diagnostic> diagnostics) {
        notes = diagnostics;
    }

    /** Says that the user has not ruled GPUs out, and so is to hear of one that OpenCL does not show. */
    public void wantGpu() {
        wantsGpu = true;
    }

    /** Whether no device is tried before Java, so that all launches have the same record. */
    boolean startsInJava() {
        return start != null && start.device() == null;
    }
}
