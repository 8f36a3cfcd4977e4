package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.opencl.DeviceViews;
import dev.kernlift.Attempt;
import dev.kernlift.internal.DeviceInfo;
import dev.kernlift.internal.Devices;
import dev.kernlift.internal.chain.Absence;
import dev.kernlift.internal.chain.Route;
import dev.kernlift.internal.chain.Step;
import java.util.ArrayList;
import java.util.List;

/** Turns a kernel's modes, its class's preferences and a range's device into a route for the fallback chain. */
final class Itinerary {
    private final Route route = new Route();
    private final List<Device> devices = new ArrayList<>();
    private final List<EXECUTION_MODE> modes = new ArrayList<>();

    /**
     * Plans one execute.
     *
     * @param pinned the device that the range was made for, or null
     * @throws AssertionError if that device is not on the list of preferences, or does not suit the mode
     */
    Itinerary(Kernel kernel, ExecutionModes kernelModes, KernelPreferences preferences, Device pinned) {
        List<EXECUTION_MODE> sequence = kernelModes.sequence();
        EXECUTION_MODE first = sequence.get(0);
        if (pinned != null) {
            if (suits(pinned, first, preferences)) {
                add(pinned, first, false);
            } else if (!kernelModes.fellBack()) {
                throw new AssertionError("the range was made for " + pinned.getShortDescription() + ", which "
                        + (isAutomatic(first) ? "is not among the preferred devices of " : "does not suit the mode "
                                + first + " of ") + kernel.getClass().getName());
            }
        }
        for (EXECUTION_MODE mode : sequence) {
            if (isAutomatic(mode)) {
                addPreferred(kernel, preferences.list(), mode);
            } else if (mode.isOpenCL()) {
                addOfType(mode);
            } else {
                add(mode == EXECUTION_MODE.SEQ ? JavaDevice.SEQUENTIAL : JavaDevice.THREAD_POOL, mode, mode == first);
            }
        }
    }

    static boolean isAutomatic(EXECUTION_MODE mode) {
        return mode == EXECUTION_MODE.AUTO || mode == EXECUTION_MODE.NONE;
    }

    Route route() {
        return route;
    }

    /** Null for the step -1. */
    Device device(int step) {
        return step < 0 ? null : devices.get(step);
    }

    EXECUTION_MODE mode(int step) {
        return modes.get(step);
    }

    /** A device that the program names is used even if {@code kernlift.device} has kept it off the list. */
    private static boolean suits(Device pinned, EXECUTION_MODE mode, KernelPreferences preferences) {
        if (isAutomatic(mode)) {
            return preferences.list().devices.contains(pinned) || Devices.chosen().isExplicit();
        }
        return pinned.getType().name().equals(mode.name());
    }

    private void addPreferred(Kernel kernel, DeviceList list, EXECUTION_MODE mode) {
        route.setNotes(list.notes);
        if (list.wantsGpu) {
            route.wantGpu();
        }
        if (!list.absence.isEmpty()) {
            append(Step.missing(list.absence), null, mode);
        }
        for (Device device : list.devices) {
            boolean hasWork = device.getType() != Device.TYPE.ALT || kernel.hasFallbackAlgorithm();
            if (hasWork && kernel.isAllowDevice(device)) {
                add(device, mode, list.namesJava || route.size() == 0);
            }
        }
    }

    private void addOfType(EXECUTION_MODE mode) {
        List<DeviceInfo> candidates = new ArrayList<>(Devices.chosen().devices());
        candidates.addAll(Devices.defaultOrder());
        boolean found = false;
        for (OpenCLDevice device : DeviceViews.viewsOf(candidates)) {
            if (device.getType().name().equals(mode.name())) {
                add(device, mode, false);
                found = true;
            }
        }
        if (mode == EXECUTION_MODE.GPU) {
            route.wantGpu();
        }
        if (!found) {
            append(Step.missing(Absence.of("the execution mode " + mode)), null, mode);
        }
    }

    private void add(Device device, EXECUTION_MODE mode, boolean chosen) {
        if (devices.contains(device)) {
            return;
        }
        if (device instanceof JavaDevice) {
            Attempt.Place place = device.getType() == Device.TYPE.SEQ ? Attempt.Place.SEQUENTIAL
                    : device.getType() == Device.TYPE.ALT ? Attempt.Place.ALTERNATIVE_ALGORITHM
                    : Attempt.Place.THREAD_POOL;
            append(Step.inJava(place, chosen), device, mode);
        } else {
            DeviceInfo info = DeviceViews.infoOf(device);
            append(info == null ? Step.missing(List.of(DeviceViews.unknown(device))) : Step.on(info), device, mode);
        }
    }

    private void append(Step step, Device device, EXECUTION_MODE mode) {
        route.add(step);
        devices.add(device);
        modes.add(mode);
    }
}
