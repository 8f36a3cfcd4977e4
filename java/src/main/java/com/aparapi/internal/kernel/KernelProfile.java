package com.aparapi.internal.kernel;

import com.aparapi.IProfileReportObserver;
import com.aparapi.Kernel;
import com.aparapi.ProfileReport;
import com.aparapi.device.Device;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The timings of one kernel class, device by device. Safe for any number of threads. */
public class KernelProfile {
    /** The nanoseconds in a millisecond. */
    public static final double MILLION = 1_000_000d;

    private final Class<? extends Kernel> kernelClass;
    private final Map<Device, KernelDeviceProfile> byDevice = new LinkedHashMap<>();
    private volatile KernelDeviceProfile last;
    private volatile IProfileReportObserver observer;

    /** Makes an empty profile. */
    public KernelProfile(Class<? extends Kernel> kernelClass) {
        this.kernelClass = kernelClass;
    }

    /** The milliseconds of the calling thread's last execute, else of any thread's; NaN before any. */
    public double getLastExecutionTime() {
        ProfileReport report = lastReport();
        return report == null ? Double.NaN : report.getExecutionTime();
    }

    /** The part of {@link #getLastExecutionTime} that was preparation. */
    public double getLastConversionTime() {
        ProfileReport report = lastReport();
        return report == null ? Double.NaN : report.getConversionTime();
    }

    /** The milliseconds of all executes on all devices; NaN before any. */
    public double getAccumulatedTotalTime() {
        Collection<KernelDeviceProfile> profiles = getDeviceProfiles();
        double nanos = 0;
        for (KernelDeviceProfile profile : profiles) {
            nanos += profile.getCumulativeElapsedTimeAllGlobal();
        }
        return profiles.isEmpty() ? Double.NaN : nanos / MILLION;
    }

    /** The profile of the device that ran last, or null. */
    public KernelDeviceProfile getLastDeviceProfile() {
        return last;
    }

    /** The devices on which the class has run or been compiled. */
    public synchronized Collection<Device> getDevices() {
        return new ArrayList<>(byDevice.keySet());
    }

    public synchronized Collection<KernelDeviceProfile> getDeviceProfiles() {
        return new ArrayList<>(byDevice.values());
    }

    /** Null for a device that is not among {@link #getDevices}. */
    public synchronized KernelDeviceProfile getDeviceProfile(Device device) {
        return byDevice.get(device);
    }

    /** Sets the one observer. Null removes it. */
    public void setReportObserver(IProfileReportObserver newObserver) {
        observer = newObserver;
    }

    public IProfileReportObserver getReportObserver() {
        return observer;
    }

    /** The profile to which an execute that has just ended on a device belongs. */
    KernelDeviceProfile select(Device device) {
        KernelDeviceProfile known = last;
        return known != null && known.isFor(device) ? known : turnTo(device);
    }

    private synchronized KernelDeviceProfile turnTo(Device device) {
        KernelDeviceProfile profile = byDevice.get(device);
        if (profile == null) {
            profile = new KernelDeviceProfile(this, kernelClass, device);
            byDevice.put(device, profile);
        }
        last = profile;
        return profile;
    }

    private ProfileReport lastReport() {
        KernelDeviceProfile.Tally latest = null;
        for (KernelDeviceProfile profile : getDeviceProfiles()) {
            KernelDeviceProfile.Tally own = profile.ownTally();
            if (own != null && (latest == null || own.endedAt - latest.endedAt > 0)) {
                latest = own;
            }
        }
        if (latest != null) {
            return latest.report;
        }
        KernelDeviceProfile any = getLastDeviceProfile();
        return any == null ? null : any.lastReport();
    }
}
