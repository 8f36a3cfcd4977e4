package com.aparapi.device;

import com.aparapi.internal.opencl.Binder;
import com.aparapi.internal.opencl.DeviceViews;
import com.aparapi.internal.opencl.OpenCLPlatform;
import com.aparapi.opencl.OpenCL;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A view of one OpenCL device. Its setters change this view and the ranges made from it, never the device; of them
 * only {@link #setSharedMemory} bears on how a kernel runs.
 */
public class OpenCLDevice extends Device implements Comparable<Device> {
    private static volatile IOpenCLDeviceConfigurator configurator;

    private final OpenCLPlatform platform;
    private final long deviceId;
    private final AtomicBoolean configuring = new AtomicBoolean();
    private String name;
    private int maxComputeUnits;
    private long localMemSize;
    private long globalMemSize;
    private long maxMemAllocSize;
    private volatile boolean sharedMemory = true;

    /** Accepts a device or passes it over. */
    public interface DeviceSelector {
        /** Returns the device to use, or null to see the next. */
        OpenCLDevice select(OpenCLDevice device);
    }

    /** Chooses between two devices. */
    public interface DeviceComparitor {
        /** Returns the better of the best so far and the next. */
        OpenCLDevice select(OpenCLDevice best, OpenCLDevice next);
    }

    /** Makes a blank view of the device that has this {@code cl_device_id}. */
    public OpenCLDevice(OpenCLPlatform platform, long deviceId, TYPE type) {
        this.platform = platform;
        this.deviceId = deviceId;
        this.type = type;
    }

    /** Sets what is called for each device of every listing from now on. Null removes it. */
    public static void setConfigurator(IOpenCLDeviceConfigurator newConfigurator) {
        configurator = newConfigurator;
        DeviceViews.forget();
    }

    /** The devices of a type, or of all types for null, platform by platform. */
    public static List<OpenCLDevice> listDevices(TYPE wanted) {
        List<OpenCLDevice> devices = new ArrayList<>();
        for (OpenCLPlatform each : DeviceViews.platforms()) {
            for (OpenCLDevice device : each.getOpenCLDevices()) {
                if (wanted == null || device.getType() == wanted) {
                    devices.add(device);
                }
            }
        }
        return devices;
    }

    /** The first device that the selector gives, or null. */
    public static OpenCLDevice select(DeviceSelector selector) {
        for (OpenCLDevice device : listDevices(null)) {
            OpenCLDevice selected = selector.select(device);
            if (selected != null) {
                return selected;
            }
        }
        return null;
    }

    /** The best of all devices, or null if there is none. */
    public static OpenCLDevice select(DeviceComparitor comparitor) {
        return select(comparitor, null);
    }

    /** The best device of a type, or null if there is none. */
    public static OpenCLDevice select(DeviceComparitor comparitor, TYPE wanted) {
        OpenCLDevice best = null;
        for (OpenCLDevice device : listDevices(wanted)) {
            best = best == null ? device : comparitor.select(best, device);
        }
        return best;
    }

    /** Calls the configurator, unless it is what calls this. What it throws is passed on. */
    public void configure() {
        IOpenCLDeviceConfigurator current = configurator;
        if (current == null || !configuring.compareAndSet(false, true)) {
            return;
        }
        try {
            current.configure(this);
        } finally {
            configuring.set(false);
        }
    }

    /**
     * Builds the OpenCL C that an interface's annotations give, and returns an object whose methods launch its kernels.
     *
     * @throws dev.kernlift.KernliftException if the source does not build, or a method does not suit it
     */
    public <T extends OpenCL<T>> T bind(Class<T> bound) {
        return Binder.bind(this, bound, (String) null);
    }

    /** As {@link #bind(Class)}, with this source. */
    public <T extends OpenCL<T>> T bind(Class<T> bound, String source) {
        return Binder.bind(this, bound, source);
    }

    /** As {@link #bind(Class)}, with the UTF-8 source in a stream, which is then closed. */
    public <T extends OpenCL<T>> T bind(Class<T> bound, InputStream source) {
        return Binder.bind(this, bound, source);
    }

    public OpenCLPlatform getOpenCLPlatform() {
        return platform;
    }

    @Override
    public long getDeviceId() {
        return deviceId;
    }

    public String getName() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public int getMaxComputeUnits() {
        return maxComputeUnits;
    }

    public void setMaxComputeUnits(int units) {
        maxComputeUnits = units;
    }

    /** The bytes of local memory that one group may use. */
    public long getLocalMemSize() {
        return localMemSize;
    }

    public void setLocalMemSize(long bytes) {
        localMemSize = bytes;
    }

    /** The bytes of the device's memory. */
    public long getGlobalMemSize() {
        return globalMemSize;
    }

    public void setGlobalMemSize(long bytes) {
        globalMemSize = bytes;
    }

    /** The bytes of the largest array that the device takes. */
    public long getMaxMemAllocSize() {
        return maxMemAllocSize;
    }

    public void setMaxMemAllocSize(long bytes) {
        maxMemAllocSize = bytes;
    }

    public void setMaxWorkItemSize(int dimension, int size) {
        maxWorkItemSize[dimension] = size;
    }

    /** Whether the device may work on Java's arrays in place, where it can. True at first. */
    public boolean isSharedMemory() {
        return sharedMemory;
    }

    /** With false, forces real copies on this device. Results are the same either way. */
    public void setSharedMemory(boolean shared) {
        sharedMemory = shared;
    }

    /** The first word of the platform's name and the type, as in {@code NVIDIA<GPU>}. */
    @Override
    public String getShortDescription() {
        String platformName = platform == null || platform.getName() == null ? "OpenCL" : platform.getName();
        return platformName.strip().split("[\\s(]")[0] + "<" + type + ">";
    }

    /** The name, the vendor and the limits, on several lines. */
    @Override
    public String toString() {
        return "Device " + deviceId + "\n  name = " + name + "\n  vendor = "
                + (platform == null ? null : platform.getVendor()) + "\n  type:" + type
                + "\n  maxComputeUnits=" + maxComputeUnits + "\n  maxWorkItemDimensions=" + maxWorkItemDimensions
                + "\n  maxWorkItemSizes=" + Arrays.toString(maxWorkItemSize) + "\n  maxWorkGroupSize="
                + maxWorkGroupSize + "\n  globalMemSize=" + globalMemSize + "\n  localMemSize=" + localMemSize;
    }
}
