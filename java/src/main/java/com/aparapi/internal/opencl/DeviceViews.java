package com.aparapi.internal.opencl;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.chain.Log;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Shows Kernlift's one list of devices as {@link OpenCLPlatform} and {@link OpenCLDevice} objects, and maps back. */
public final class DeviceViews {
    private static List<OpenCLPlatform> shared;

    private DeviceViews() {
    }

    /** The views that kernels use, unless they are given others. */
    public static synchronized List<OpenCLPlatform> platforms() {
        List<OpenCLPlatform> platforms = shared;
        if (platforms == null) {
            platforms = List.copyOf(describe());
            // Set first, because a configurator may itself list the devices.
            shared = platforms;
            configure(platforms);
        }
        return platforms;
    }

    /** Has the next listing make new views. */
    public static synchronized void forget() {
        shared = null;
    }

    /** The shared views of some devices, in the same order. */
    public static List<OpenCLDevice> viewsOf(List<DeviceInfo> devices) {
        List<OpenCLDevice> views = new ArrayList<>();
        for (DeviceInfo device : devices) {
            for (OpenCLDevice view : OpenCLDevice.listDevices(null)) {
                if (infoOf(view) == device) {
                    views.add(view);
                }
            }
        }
        return views;
    }

    /** The device behind a view, or null if no driver knows its id. */
    public static DeviceInfo infoOf(Device view) {
        return Handles.DEVICES.get(view.getDeviceId());
    }

    /** Why a view for which {@link #infoOf} gives null cannot be used. */
    public static Diagnostic unknown(Device view) {
        return new Diagnostic(Codes.UNKNOWN_DEVICE, Diagnostic.Stage.DISCOVERY,
                "no OpenCL device has the id " + view.getDeviceId(),
                "Take devices from OpenCLDevice.listDevices or Device.best() rather than constructing them.");
    }

    static List<OpenCLPlatform> newPlatforms() {
        List<OpenCLPlatform> platforms = describe();
        configure(platforms);
        return platforms;
    }

    private static List<OpenCLPlatform> describe() {
        Map<Long, OpenCLPlatform> platforms = new LinkedHashMap<>();
        for (DeviceInfo device : Devices.all()) {
            long handle = device.platformHandle();
            platforms.putIfAbsent(handle, new OpenCLPlatform(
                    handle, device.platformVersion(), device.platformVendor(), device.platformName()));
            platforms.get(handle).addOpenCLDevice(describe(platforms.get(handle), device));
        }
        return new ArrayList<>(platforms.values());
    }

    private static OpenCLDevice describe(OpenCLPlatform platform, DeviceInfo device) {
        Device.TYPE type = device.type() == DeviceInfo.Type.GPU ? Device.TYPE.GPU
                : device.type() == DeviceInfo.Type.CPU ? Device.TYPE.CPU
                : device.type() == DeviceInfo.Type.ACCELERATOR ? Device.TYPE.ACC : Device.TYPE.UNKNOWN;
        OpenCLDevice view = new OpenCLDevice(platform, device.handle(), type);
        view.setName(device.name());
        view.setMaxComputeUnits(device.computeUnits());
        view.setMaxWorkGroupSize(device.maxGroupSize());
        view.setMaxWorkItemSize(device.maxGroupExtent());
        view.setMaxWorkItemDimensions(view.getMaxWorkItemSize().length);
        view.setLocalMemSize(device.localMemoryBytes());
        view.setGlobalMemSize(device.globalMemoryBytes());
        view.setMaxMemAllocSize(device.maxBufferBytes());
        return view;
    }

    /** A device whose configurator throws is kept. */
    private static void configure(List<OpenCLPlatform> platforms) {
        for (OpenCLPlatform platform : platforms) {
            for (OpenCLDevice device : platform.getOpenCLDevices()) {
                try {
                    device.configure();
                } catch (RuntimeException e) {
                    Log.logger().warning("the device configurator threw " + e + " for " + device.getShortDescription());
                }
            }
        }
    }

    private static final class Handles {
        static final Map<Long, DeviceInfo> DEVICES = index();

        private static Map<Long, DeviceInfo> index() {
            Map<Long, DeviceInfo> devices = new HashMap<>();
            for (DeviceInfo device : Devices.all()) {
                devices.put(device.handle(), device);
            }
            return devices;
        }
    }
}
