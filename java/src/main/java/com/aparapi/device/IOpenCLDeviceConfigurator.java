package com.aparapi.device;

/** Adjusts devices as they are listed. See {@link OpenCLDevice#setConfigurator}. */
public interface IOpenCLDeviceConfigurator {
    /** Called once for each new object that stands for a device. */
    void configure(OpenCLDevice device);
}
