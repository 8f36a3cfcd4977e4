package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.ProfilingEvent;
import java.util.List;

/** How long each stage of one execute took, in milliseconds. Stages are the ordinals of {@link ProfilingEvent}. */
public final class ProfileReport {
    private static final List<String> STAGES = List.of(ProfilingEvent.getStagesNames());

    private final long threadId;
    private final Class<? extends Kernel> kernelClass;
    private final Device device;
    private final long[] times = new long[STAGES.size()];
    private long reportId;

    /** Makes a report in which no time has passed. */
    public ProfileReport(long threadId, Class<? extends Kernel> kernelClass, Device device) {
        this.threadId = threadId;
        this.kernelClass = kernelClass;
        this.device = device;
    }

    /** Sets the report's number and the moment, in nanoseconds, at which each stage ended. */
    public synchronized void setProfileReport(long id, long[] stageTimes) {
        reportId = id;
        System.arraycopy(stageTimes, 0, times, 0, times.length);
    }

    /** The reports of one class on one device are numbered from 1. */
    public synchronized long getReportId() {
        return reportId;
    }

    /** The thread that called execute. */
    public long getThreadId() {
        return threadId;
    }

    public Class<? extends Kernel> getKernelClass() {
        return kernelClass;
    }

    public Device getDevice() {
        return device;
    }

    public List<String> getStageNames() {
        return STAGES;
    }

    public int getNumberOfStages() {
        return STAGES.size();
    }

    public String getStageName(int stage) {
        return STAGES.get(stage);
    }

    /** The time that one stage took. */
    public double getElapsedTime(int stage) {
        return stage == 0 ? 0 : getElapsedTime(stage - 1, stage);
    }

    /** The time from the end of one stage to the end of another. */
    public synchronized double getElapsedTime(int from, int to) {
        return (times[to] - times[from]) / KernelProfile.MILLION;
    }

    /** The time that the whole execute took. */
    public double getExecutionTime() {
        return getElapsedTime(ProfilingEvent.START.ordinal(), ProfilingEvent.EXECUTED.ordinal());
    }

    /** The time until the kernel was ready to run. */
    public double getConversionTime() {
        return getElapsedTime(ProfilingEvent.START.ordinal(), ProfilingEvent.PREPARE_EXECUTE.ordinal());
    }

    /** A copy that later executes leave alone. */
    @Override
    public synchronized ProfileReport clone() {
        ProfileReport copy = new ProfileReport(threadId, kernelClass, device);
        copy.setProfileReport(reportId, times);
        return copy;
    }
}
