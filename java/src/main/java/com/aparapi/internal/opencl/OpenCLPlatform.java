package com.aparapi.internal.opencl;

import com.aparapi.device.OpenCLDevice;
import java.util.ArrayList;
import java.util.List;

/** One OpenCL driver, with its devices. */
public class OpenCLPlatform {
    private final long id;
    private final String version;
    private final String vendor;
    private final String name;
    private final List<OpenCLDevice> devices = new ArrayList<>();

    /** Makes an object on which to call {@link #getOpenCLPlatforms}. */
    public OpenCLPlatform() {
        this(0, "", "", "");
    }

    /** Makes a view, with no devices yet, of the platform that has this {@code cl_platform_id}. */
    public OpenCLPlatform(long id, String version, String vendor, String name) {
        this.id = id;
        this.version = version;
        this.vendor = vendor;
        this.name = name;
    }

    /** New views of every platform that has a device. The configurator is called for each device. */
    public static List<OpenCLPlatform> getUncachedOpenCLPlatforms() {
        return DeviceViews.newPlatforms();
    }

    /** Every platform that has a device, with the views that kernels use. */
    public List<OpenCLPlatform> getOpenCLPlatforms() {
        return new ArrayList<>(DeviceViews.platforms());
    }

    public void addOpenCLDevice(OpenCLDevice device) {
        devices.add(device);
    }

    public List<OpenCLDevice> getOpenCLDevices() {
        return new ArrayList<>(devices);
    }

    public String getName() {
        return name;
    }

    /** Such as {@code OpenCL 3.0 CUDA}. */
    public String getVersion() {
        return version;
    }

    public String getVendor() {
        return vendor;
    }

    @Override
    public String toString() {
        return "Platform " + id + "\n  name = " + name + "\n  vendor = " + vendor + "\n  version = " + version;
    }
}
