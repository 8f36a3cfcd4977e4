package com.aparapi.internal.kernel;

import com.aparapi.device.Device;
import dev.kernlift.Diagnostic;
import java.util.Collection;
import java.util.List;

/** Preferred devices, with what the fallback chain must know of how they were chosen. Immutable. */
final class DeviceList {
    final List<Device> devices;
    /** Why there is no OpenCL device on the list although one was wanted. */
    final List<Diagnostic> absence;
    /** What was wrong with {@code kernlift.device}. */
    final List<Diagnostic> notes;
    /** Nobody has ruled GPUs out. */
    final boolean wantsGpu;
    /** {@code kernlift.device} names Java. */
    final boolean namesJava;

    /** A list that a program gave. */
    DeviceList(Collection<Device> devices) {
        this(devices, List.of(), List.of(), false, false);
    }

    DeviceList(Collection<Device> devices, List<Diagnostic> absence, List<Diagnostic> notes, boolean wantsGpu,
            boolean namesJava) {
        this.devices = List.copyOf(devices);
        this.absence = absence;
        this.notes = notes;
        this.wantsGpu = wantsGpu;
        this.namesJava = namesJava;
    }
}
