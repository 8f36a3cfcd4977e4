package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import dev.kernlift.internal.launch.KernelLimits;
import dev.kernlift.internal.launch.Outcome;

/** What a driver says of a kernel that it has built. A Java device gives neutral values. */
public final class KernelQueries {
    private final KernelLimits limits;

    /** Builds the kernel for the device, unless that has been done. */
    public KernelQueries(Kernel kernel, Device device) throws QueryFailedException {
        try {
            synchronized (kernel) {
                KernelRunner runner = KernelAccess.runnerOf(kernel);
                Outcome built = runner.build(kernel, runner.orExpected(kernel, device));
                limits = built == null ? null : built.limits();
            }
        } catch (CompileFailedException e) {
            throw new QueryFailedException(e.getMessage(), e.getCause());
        }
    }

    public long privateBytes() {
        return limits == null ? 0 : limits.privateBytes();
    }

    public long localBytes() {
        return limits == null ? 0 : limits.localBytes();
    }

    public int preferredGroupMultiple() {
        return limits == null ? 1 : (int) limits.preferredGroupMultiple();
    }

    public int maxGroupSize() {
        return limits == null ? 0 : (int) limits.maxGroupSize();
    }

    /** A kernel written in Java has no way to demand a group size. */
    public int[] requiredGroupSize() {
        return new int[3];
    }
}
