package dev.kernlift;

import dev.kernlift.internal.launch.Counters;
import dev.kernlift.internal.launch.Counters.OfDevices;

/** The totals of all threads of the process, at one moment. Subtract two to see what some code did. Immutable. */
public final class Statistics {
    private final long launches = Counters.launches();
    private final long builds = Counters.read(OfDevices.BUILDS);
    private final long waits = Counters.read(OfDevices.WAITS);
    private final long bytesToDevice = Counters.read(OfDevices.BYTES_TO_DEVICE);
    private final long bytesFromDevice = Counters.read(OfDevices.BYTES_FROM_DEVICE);
    private final long fallbacks = Counters.FALLBACKS.sum();

    Statistics() {
    }

    /**
     * The launches that were made, on devices and in Java. Each pass and each round of a reduction on a device is one,
     * and so are launches that a batch has fused.
     */
    public long launches() {
        return launches;
    }

    /** The kernels that a driver was asked to build, or to load from the compile cache. */
    public long builds() {
        return builds;
    }

    /** How often a thread has waited for a device to finish its queue. */
    public long waits() {
        return waits;
    }

    /** The bytes that were copied to devices. An array that a device works on in place does not count. */
    public long bytesToDevice() {
        return bytesToDevice;
    }

    /** The bytes that were copied back. */
    public long bytesFromDevice() {
        return bytesFromDevice;
    }

    /** The calls that ran somewhere else than in their first place. */
    public long fallbacks() {
        return fallbacks;
    }

    @Override
    public String toString() {
        return launches + " launches, " + builds + " builds, " + waits + " waits, " + bytesToDevice
                + " bytes to devices, " + bytesFromDevice + " bytes from devices, " + fallbacks + " fallbacks";
    }
}
