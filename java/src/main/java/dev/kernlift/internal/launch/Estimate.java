package dev.kernlift.internal.launch;

import dev.kernlift.internal.device.DeviceInfo;

/** What the scheduler expects of a launch that could be fused with others. */
public final class Estimate {
    /** With the cost of launching it. */
    public final double seconds;
    /** If one work group did all of it; infinite if the lengths of its loops are not known. */
    public final double secondsInOneGroup;
    /** Whether no work item uses an element that another one writes. */
    public final boolean isIndependent;
    /** How many loops a work item's code has. */
    public final int loops;

    /** Called from native code. */
    Estimate(double seconds, double secondsInOneGroup, boolean isIndependent, int loops) {
        this.seconds = seconds;
        this.secondsInOneGroup = secondsInOneGroup;
        this.isIndependent = isIndependent;
        this.loops = loops;
    }

    /**
     * Translates and plans a launch, and builds nothing. Null for one that must stay by itself: it is refused, may
     * fault, has fast math or a warning, or cannot be queued.
     */
    public static Estimate of(Object kernel, long programs, DeviceInfo device, Launch launch) {
        return of(programs, kernel, device.index(), launch.encode(device));
    }

    /** Whether no work item of a launch would use an element that another one writes. It plans and builds nothing. */
    public static boolean hasIndependentItems(Object kernel, long programs, DeviceInfo device, Launch launch) {
        return hasIndependentItems(programs, kernel, device.index(), launch.encode(device));
    }

    private static native Estimate of(long programs, Object kernel, int device, int[] request);

    private static native boolean hasIndependentItems(long programs, Object kernel, int device, int[] request);
}
