package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;

/**
 * The work items of an execute, in one to three dimensions, and the size of their groups.
 *
 * <p>Where no local size is given, one is derived: the divisors of the global sizes with the largest product that the
 * limit allows, and of those the most even. The global size is never padded. A range made for an OpenCL device has
 * that device's limit, and sends the kernel there.
 */
@SuppressWarnings("checkstyle:MethodName")
public class Range {
    /** The group limit grows by this much for each processor. */
    public static final int THREADS_PER_CORE = 16;
    /** A group size that practically every OpenCL device allows. */
    public static final int MAX_OPENCL_GROUP_SIZE = 256;
    /** The group limit of a range that is made for no OpenCL device. */
    public static final int MAX_GROUP_SIZE =
            Math.max(MAX_OPENCL_GROUP_SIZE, THREADS_PER_CORE * Runtime.getRuntime().availableProcessors());

    private final OpenCLDevice device;
    private final int[] global = {1, 1, 1};
    private final int[] local = {1, 1, 1};
    private int dims;
    private boolean valid = true;
    private boolean localIsDerived;
    private int maxWorkGroupSize = MAX_GROUP_SIZE;
    private int[] maxWorkItemSize = {MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE};

    /** Makes a range of one work item, to be sized with the setters. The device may be null. */
    public Range(Device device, int dims) {
        this.device = device instanceof OpenCLDevice ? (OpenCLDevice) device : null;
        this.dims = dims;
        if (this.device != null) {
            maxWorkGroupSize = device.getMaxWorkGroupSize();
            maxWorkItemSize = device.getMaxWorkItemSize().clone();
        }
    }

    /** One dimension, with a derived local size. */
    public static Range create(int globalWidth) {
        return create(null, globalWidth);
    }

    /** One dimension for a device, with a derived local size. On the thread pool the limit is the processor count. */
    public static Range create(Device device, int globalWidth) {
        if (device == null || device instanceof OpenCLDevice) {
            return derived(device, Integer.MAX_VALUE, globalWidth);
        }
        boolean pool = device.getType() == Device.TYPE.JTP;
        return derived(device, pool ? Runtime.getRuntime().availableProcessors() : 1, globalWidth);
    }

    /** One dimension. */
    public static Range create(int globalWidth, int localWidth) {
        return create(null, globalWidth, localWidth);
    }

    /** One dimension for a device. */
    public static Range create(Device device, int globalWidth, int localWidth) {
        return sized(new Range(device, 1), new int[] {globalWidth}, new int[] {localWidth});
    }

    /** Two dimensions, with derived local sizes. */
    public static Range create2D(int globalWidth, int globalHeight) {
        return create2D(null, globalWidth, globalHeight);
    }

    /** Two dimensions for a device, with derived local sizes. */
    public static Range create2D(Device device, int globalWidth, int globalHeight) {
        return derived(device, Integer.MAX_VALUE, globalWidth, globalHeight);
    }

    /** Two dimensions. */
    public static Range create2D(int globalWidth, int globalHeight, int localWidth, int localHeight) {
        return create2D(null, globalWidth, globalHeight, localWidth, localHeight);
    }

    /** Two dimensions for a device. */
    public static Range create2D(Device device, int globalWidth, int globalHeight, int localWidth, int localHeight) {
        return sized(new Range(device, 2), new int[] {globalWidth, globalHeight}, new int[] {localWidth, localHeight});
    }

    /** Three dimensions, with derived local sizes. */
    public static Range create3D(int globalWidth, int globalHeight, int globalDepth) {
        return create3D(null, globalWidth, globalHeight, globalDepth);
    }

    /** Three dimensions for a device, with derived local sizes. */
    public static Range create3D(Device device, int globalWidth, int globalHeight, int globalDepth) {
        return derived(device, Integer.MAX_VALUE, globalWidth, globalHeight, globalDepth);
    }

    /** Three dimensions. */
    public static Range create3D(int globalWidth, int globalHeight, int globalDepth,
            int localWidth, int localHeight, int localDepth) {
        return create3D(null, globalWidth, globalHeight, globalDepth, localWidth, localHeight, localDepth);
    }

    /** Three dimensions for a device. */
    public static Range create3D(Device device, int globalWidth, int globalHeight, int globalDepth,
            int localWidth, int localHeight, int localDepth) {
        return sized(new Range(device, 3), new int[] {globalWidth, globalHeight, globalDepth},
                new int[] {localWidth, localHeight, localDepth});
    }

    private static Range derived(Device device, int limit, int... global) {
        Range range = new Range(device, global.length);
        range.localIsDerived = true;
        int[] local = GroupSizes.derive(global, range.maxWorkItemSize, Math.min(limit, range.maxWorkGroupSize));
        return sized(range, global, local);
    }

    private static Range sized(Range range, int[] global, int[] local) {
        System.arraycopy(global, 0, range.global, 0, global.length);
        System.arraycopy(local, 0, range.local, 0, global.length);
        range.valid = GroupSizes.fit(global, local, range.maxWorkItemSize, range.maxWorkGroupSize);
        return range;
    }

    /** The number of work items along a dimension; 1 for one that the range does not have. */
    public int getGlobalSize(int dimension) {
        return dimension >= 0 && dimension < global.length ? global[dimension] : 1;
    }

    /** The size of a group along a dimension; 1 for one that the range does not have. */
    public int getLocalSize(int dimension) {
        return dimension >= 0 && dimension < local.length ? local[dimension] : 1;
    }

    /** The number of groups along a dimension, an incomplete one included. */
    public int getNumGroups(int dimension) {
        return -Math.floorDiv(-getGlobalSize(dimension), getLocalSize(dimension));
    }

    /** The number of work items in a group. */
    public int getWorkGroupSize() {
        return local[0] * local[1] * local[2];
    }

    /** The OpenCL device that the range was made for, or null. */
    public Device getDevice() {
        return device;
    }

    public int getGlobalSize_0() {
        return global[0];
    }

    public void setGlobalSize_0(int size) {
        global[0] = size;
    }

    public int getLocalSize_0() {
        return local[0];
    }

    /** Sets a local size, which then counts as given rather than derived. */
    public void setLocalSize_0(int size) {
        local[0] = size;
        localIsDerived = false;
    }

    public int getGlobalSize_1() {
        return global[1];
    }

    public void setGlobalSize_1(int size) {
        global[1] = size;
    }

    public int getLocalSize_1() {
        return local[1];
    }

    /** Sets a local size, which then counts as given rather than derived. */
    public void setLocalSize_1(int size) {
        local[1] = size;
        localIsDerived = false;
    }

    public int getGlobalSize_2() {
        return global[2];
    }

    public void setGlobalSize_2(int size) {
        global[2] = size;
    }

    public int getLocalSize_2() {
        return local[2];
    }

    /** Sets a local size, which then counts as given rather than derived. */
    public void setLocalSize_2(int size) {
        local[2] = size;
        localIsDerived = false;
    }

    /** The number of dimensions. */
    public int getDims() {
        return dims;
    }

    public void setDims(int dims) {
        this.dims = dims;
    }

    /** Whether, when the range was made, its local sizes divided its global sizes and were within the limits. */
    public boolean isValid() {
        return valid;
    }

    public void setValid(boolean valid) {
        this.valid = valid;
    }

    /** Whether the local sizes were derived, so that a device may use other divisors. */
    public boolean isLocalIsDerived() {
        return localIsDerived;
    }

    public void setLocalIsDerived(boolean localIsDerived) {
        this.localIsDerived = localIsDerived;
    }

    /** The limit on the number of work items in a group. */
    public int getMaxWorkGroupSize() {
        return maxWorkGroupSize;
    }

    public void setMaxWorkGroupSize(int maxWorkGroupSize) {
        this.maxWorkGroupSize = maxWorkGroupSize;
    }

    /** The limit on a group's size along each dimension. */
    public int[] getMaxWorkItemSize() {
        return maxWorkItemSize;
    }

    public void setMaxWorkItemSize(int[] maxWorkItemSize) {
        this.maxWorkItemSize = maxWorkItemSize;
    }

    /** Such as {@code global:1000 local:(derived)250} or {@code 2D(global:100x32 local:25x8)}. */
    @Override
    public String toString() {
        String sizes = "global:" + join(global) + " local:" + (localIsDerived ? "(derived)" : "") + join(local);
        return dims == 1 ? sizes : dims + "D(" + sizes + ")";
    }

    private String join(int[] sizes) {
        StringBuilder text = new StringBuilder().append(sizes[0]);
        for (int dimension = 1; dimension < Math.min(dims, sizes.length); dimension++) {
            text.append('x').append(sizes[dimension]);
        }
        return text.toString();
    }
}
