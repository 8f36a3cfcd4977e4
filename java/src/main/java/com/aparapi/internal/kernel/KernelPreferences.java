package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.opencl.DeviceViews;
import dev.kernlift.internal.chain.History;
import dev.kernlift.internal.device.DeviceInfo;
import java.util.ArrayList;
import java.util.List;

/** The devices that one kernel class tries, in order, and those that have failed it. */
public class KernelPreferences {
    /** The last plan that these preferences alone decided, for the class's next new kernel to try. */
    volatile KernelRoute usualPlan;

    private final KernelManager manager;
    private final Class<? extends Kernel> kernelClass;
    private volatile DeviceList list;
    private volatile History history = new History();

    /** With a null class, makes default preferences. Either kind takes its devices from the manager when first used. */
    public KernelPreferences(KernelManager manager, Class<? extends Kernel> kernelClass) {
        this.manager = manager;
        this.kernelClass = kernelClass;
    }

    /** Null for the default preferences. */
    public Class<? extends Kernel> getKernelClass() {
        return kernelClass;
    }

    /** The devices that have not failed and that the kernel allows; with null, without asking a kernel. */
    public List<Device> getPreferredDevices(Kernel kernel) {
        List<Device> devices = new ArrayList<>();
        for (Device device : list().devices) {
            if (!hasFailed(device) && (kernel == null || kernel.isAllowDevice(device))) {
                devices.add(device);
            }
        }
        return devices;
    }

    /** The first of {@link #getPreferredDevices} that has something to run, or null. */
    public Device getPreferredDevice(Kernel kernel) {
        for (Device device : getPreferredDevices(kernel)) {
            if (device.getType() != Device.TYPE.ALT || kernel != null && kernel.hasFallbackAlgorithm()) {
                return device;
            }
        }
        return null;
    }

    /** Whether the device is on the list and has not failed. */
    public boolean isDeviceAmongPreferredDevices(Device device) {
        return getPreferredDevices(null).contains(device);
    }

    /** The devices that have failed the class for good; all OpenCL ones while its code cannot be translated. */
    public synchronized List<Device> getFailedDevices() {
        List<Device> failed = new ArrayList<>();
        for (Device device : list().devices) {
            if (hasFailed(device)) {
                failed.add(device);
            }
        }
        return failed;
    }

    DeviceList list() {
        DeviceList current = list;
        return current != null ? current : fill();
    }

    /** A new object whenever the list is replaced. */
    History history() {
        return history;
    }

    synchronized void replace(DeviceList devices) {
        list = devices;
        history = new History();
    }

    private synchronized DeviceList fill() {
        if (list == null) {
            list = kernelClass == null ? manager.defaultList() : manager.getDefaultPreferences().list();
        }
        return list;
    }

    private boolean hasFailed(Device device) {
        DeviceInfo info = device instanceof OpenCLDevice ? DeviceViews.infoOf(device) : null;
        return info != null && (history.hasFailed(info) || history.wasRefused());
    }
}
