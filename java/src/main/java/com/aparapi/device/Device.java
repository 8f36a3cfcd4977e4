package com.aparapi.device;

import com.aparapi.Range;
import com.aparapi.internal.kernel.KernelManager;

/** A place where kernels run: an {@link OpenCLDevice} or a {@link JavaDevice}. Devices are equal by their ids. */
public abstract class Device implements Comparable<Device> {
    /** The kinds of device. */
    public enum TYPE {
        /** An OpenCL device of some other type. */
        UNKNOWN(Integer.MAX_VALUE),
        /** An OpenCL GPU. */
        GPU(2),
        /** An OpenCL CPU device. */
        CPU(3),
        /** The Java thread pool. */
        JTP(5),
        /** The calling thread. */
        SEQ(6),
        /** An OpenCL accelerator. */
        ACC(1),
        /** A kernel's alternative algorithm. */
        ALT(4);

        /** The lower, the faster such a device is expected to be. */
        public final int rank;

        TYPE(int rank) {
            this.rank = rank;
        }
    }

    protected TYPE type = TYPE.UNKNOWN;
    protected int maxWorkGroupSize;
    protected int maxWorkItemDimensions;
    protected int[] maxWorkItemSize = new int[3];

    public Device() {
    }

    /** The device that kernels try first. It is a Java device where there is no other. */
    public static Device best() {
        return KernelManager.instance().bestDevice();
    }

    /** The best GPU, or null. */
    public static Device bestGPU() {
        return first(TYPE.GPU);
    }

    /** The best accelerator, or null. */
    public static Device bestACC() {
        return first(TYPE.ACC);
    }

    /** The same as {@link #bestGPU}. */
    public static Device firstGPU() {
        return first(TYPE.GPU);
    }

    /** The best OpenCL CPU device, or null. */
    public static Device firstCPU() {
        return first(TYPE.CPU);
    }

    /** The first device of a type on the default list of preferences, or null. */
    public static Device first(TYPE wanted) {
        for (Device device : KernelManager.instance().getDefaultPreferences().getPreferredDevices(null)) {
            if (device.getType() == wanted) {
                return device;
            }
        }
        return null;
    }

    /** A few words that tell devices apart. */
    public abstract String getShortDescription();

    /** For an OpenCL device, its {@code cl_device_id}. */
    public abstract long getDeviceId();

    public TYPE getType() {
        return type;
    }

    public void setType(TYPE type) {
        this.type = type;
    }

    public int getMaxWorkItemDimensions() {
        return maxWorkItemDimensions;
    }

    public void setMaxWorkItemDimensions(int dimensions) {
        maxWorkItemDimensions = dimensions;
    }

    /** The limit on the items of a group, for ranges made for this device. A built kernel may allow fewer. */
    public int getMaxWorkGroupSize() {
        return maxWorkGroupSize;
    }

    public void setMaxWorkGroupSize(int size) {
        maxWorkGroupSize = size;
    }

    /** The limit on a group's size along each dimension. */
    public int[] getMaxWorkItemSize() {
        return maxWorkItemSize;
    }

    public void setMaxWorkItemSize(int[] sizes) {
        maxWorkItemSize = sizes;
    }

    public Range createRange(int globalWidth) {
        return Range.create(this, globalWidth);
    }

    public Range createRange(int globalWidth, int localWidth) {
        return Range.create(this, globalWidth, localWidth);
    }

    public Range createRange2D(int globalWidth, int globalHeight) {
        return Range.create2D(this, globalWidth, globalHeight);
    }

    public Range createRange2D(int globalWidth, int globalHeight, int localWidth, int localHeight) {
        return Range.create2D(this, globalWidth, globalHeight, localWidth, localHeight);
    }

    public Range createRange3D(int globalWidth, int globalHeight, int globalDepth) {
        return Range.create3D(this, globalWidth, globalHeight, globalDepth);
    }

    public Range createRange3D(int globalWidth, int globalHeight, int globalDepth,
            int localWidth, int localHeight, int localDepth) {
        return Range.create3D(this, globalWidth, globalHeight, globalDepth, localWidth, localHeight, localDepth);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Device && getDeviceId() == ((Device) other).getDeviceId();
    }

    @Override
    public int hashCode() {
        return Long.hashCode(getDeviceId());
    }

    /** Orders by the rank of the type, so that the faster kind comes first. */
    @Override
    public int compareTo(Device other) {
        return Integer.compare(getType().rank, other.getType().rank);
    }
}
