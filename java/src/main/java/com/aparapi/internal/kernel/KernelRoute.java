package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.opencl.DeviceViews;
import dev.kernlift.Attempt;
import dev.kernlift.internal.chain.Absence;
import dev.kernlift.internal.chain.LastLaunch;
import dev.kernlift.internal.chain.Route;
import dev.kernlift.internal.chain.Step;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import java.util.ArrayList;
import java.util.List;

/** Turns a kernel's modes, its class's preferences and a range's device into a route for the fallback chain. */
final class KernelRoute {
    private static final ClassValue<Boolean> CHOOSY = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return KernelTraits.overrides(type, "isAllowDevice", Device.class)
                    || KernelTraits.overrides(type, "hasFallbackAlgorithm");
        }
    };

    /** A launch on this plan's first device, for a kernel that has none of its own to follow; or null. */
    volatile LastLaunch lastLaunch;

    private final Route route = new Route();
    private final List<Device> devices = new ArrayList<>();
    private final List<EXECUTION_MODE> modes = new ArrayList<>();
    private final List<EXECUTION_MODE> sequence;
    private final Device pinned;
    /** Whether the kernel has its own say about devices, and so must be asked at each execute. */
    private final boolean isChoosy;
    /** The preferences, and which of them the kernel accepted; null if no mode consults them. */
    private DeviceList preferred;
    private boolean[] accepted;

    /**
     * Plans one execute.
     *
     * @param kernel null for a lambda, which accepts every device
     * @param pinned the device that the range was made for, or null
     * @throws AssertionError if that device is not on the list of preferences, or does not suit the mode
     */
    KernelRoute(Kernel kernel, ExecutionModes kernelModes, KernelPreferences preferences, Device pinned) {
        this.sequence = kernelModes.sequence();
        this.pinned = pinned;
        isChoosy = kernel != null && CHOOSY.get(kernel.getClass());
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

    /** Whether planning again would give the same. It errs towards false. */
    boolean isCurrent(Kernel kernel, ExecutionModes kernelModes, KernelPreferences preferences, Device device) {
        List<EXECUTION_MODE> now = kernelModes.sequence();
        if (device != pinned || now != sequence && !now.equals(sequence)) {
            return false;
        }
        if (preferred == null) {
            return pinned == null;
        }
        boolean same = preferred == preferences.list();
        for (int index = 0; same && isChoosy && index < accepted.length; index++) {
            same = accepted[index] == accepts(kernel, preferred.devices.get(index));
        }
        return same;
    }

    /** Whether nothing but the preferences went into it, so that {@link #isCurrent} can judge it for any kernel. */
    boolean isUsual() {
        return pinned == null && preferred != null && sequence.size() == 1;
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
        preferred = list;
        accepted = new boolean[list.devices.size()];
        for (int index = 0; index < accepted.length; index++) {
            accepted[index] = accepts(kernel, list.devices.get(index));
            if (accepted[index]) {
                add(list.devices.get(index), mode, list.namesJava || route.size() == 0);
            }
        }
    }

    private static boolean accepts(Kernel kernel, Device device) {
        if (kernel == null) {
            return device.getType() != Device.TYPE.ALT;
        }
        return (device.getType() != Device.TYPE.ALT || kernel.hasFallbackAlgorithm()) && kernel.isAllowDevice(device);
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
