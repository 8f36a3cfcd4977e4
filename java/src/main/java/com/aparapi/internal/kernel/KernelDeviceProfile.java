package com.aparapi.internal.kernel;

import com.aparapi.IProfileReportObserver;
import com.aparapi.Kernel;
import com.aparapi.ProfileReport;
import com.aparapi.device.Device;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * The timings of one kernel class on one device, for each thread and for all. Stages are the ordinals of
 * {@link ProfilingEvent}. Times are milliseconds, but for the two sums over all stages, and NaN before any execute.
 */
public class KernelDeviceProfile {
    private static final ProfilingEvent[] STAGES = ProfilingEvent.values();

    private final KernelProfile parent;
    private final Class<? extends Kernel> kernelClass;
    private final Device device;
    /** Not a thread-local, which would keep the kernel's class loaded for as long as the thread lives. */
    private final Map<Thread, Tally> byThread = new WeakHashMap<>();
    private final long[] totals = new long[STAGES.length];
    private long count;
    private ProfileReport last;
    private Tally recent;

    /** One thread's figures. Only that thread touches them. */
    static final class Tally {
        final ProfileReport report;
        long endedAt;
        private final long threadId;
        private final long[] marks = new long[STAGES.length];
        private final long[] totals = new long[STAGES.length];

        Tally(ProfileReport report) {
            this.report = report;
            threadId = report.getThreadId();
        }
    }

    /** Makes an empty profile, whose reports go to the parent's observer. */
    public KernelDeviceProfile(KernelProfile parent, Class<? extends Kernel> kernelClass, Device device) {
        this.parent = parent;
        this.kernelClass = kernelClass;
        this.device = device;
    }

    /** The heading for the rows of this class. */
    public static synchronized String getTableHeader() {
        StringBuilder text = new StringBuilder(String.format("%-26s %8s", "Device", "Count"));
        for (int stage = 1; stage < STAGES.length; stage++) {
            text.append(String.format(" %17s", STAGES[stage]));
        }
        return text.append(String.format(" %12s", "Total")).toString();
    }

    /** Marks the end of a stage on the calling thread. {@code EXECUTED} completes a report. */
    public void onEvent(ProfilingEvent event) {
        long[] marks = tally().marks;
        Arrays.fill(marks, event.ordinal(), marks.length, System.nanoTime());
        if (event == ProfilingEvent.EXECUTED) {
            record(marks);
        }
    }

    public double getElapsedTimeCurrentThread(int stage) {
        return stage == 0 ? 0 : getElapsedTimeCurrentThread(stage - 1, stage);
    }

    public double getElapsedTimeCurrentThread(int from, int to) {
        Tally own = ownTally();
        return own == null ? Double.NaN : own.report.getElapsedTime(from, to);
    }

    public double getElapsedTimeLastThread(int stage) {
        return stage == 0 ? 0 : getElapsedTimeLastThread(stage - 1, stage);
    }

    public synchronized double getElapsedTimeLastThread(int from, int to) {
        return last == null ? Double.NaN : last.getElapsedTime(from, to);
    }

    /** The calling thread's last report, or null. */
    public WeakReference<ProfileReport> getReportCurrentThread() {
        Tally own = ownTally();
        return own == null ? null : new WeakReference<>(own.report);
    }

    /** The last report of any thread, or null. */
    public synchronized WeakReference<ProfileReport> getReportLastThread() {
        return last == null ? null : new WeakReference<>(last);
    }

    /** The calling thread's sum for one stage. */
    public double getCumulativeElapsedTimeCurrrentThread(ProfilingEvent stage) {
        Tally own = ownTally();
        return own == null ? Double.NaN : own.totals[stage.ordinal()] / KernelProfile.MILLION;
    }

    /** The calling thread's sum over all stages, in nanoseconds. */
    public double getCumulativeElapsedTimeAllCurrentThread() {
        Tally own = ownTally();
        return own == null ? 0 : sum(own.totals);
    }

    /** All threads' sum for one stage. */
    public synchronized double getCumulativeElapsedTimeGlobal(ProfilingEvent stage) {
        return totals[stage.ordinal()] / KernelProfile.MILLION;
    }

    /** All threads' sum over all stages, in nanoseconds. */
    public synchronized double getCumulativeElapsedTimeAllGlobal() {
        return sum(totals);
    }

    public synchronized String getLastAsTableRow() {
        double[] times = new double[STAGES.length];
        for (int stage = 0; stage < times.length; stage++) {
            times[stage] = getElapsedTimeLastThread(stage);
        }
        return row(Math.min(1, count), times);
    }

    public synchronized String getCumulativeAsTableRow() {
        return sharedRow(1);
    }

    public synchronized String getAverageAsTableRow() {
        return sharedRow(count);
    }

    @Override
    public String toString() {
        return "KernelDeviceProfile{" + kernelClass.getName() + ", " + device.getShortDescription() + "}";
    }

    /** Adds one execute of the calling thread, given the moment at which each stage ended. */
    void record(long[] marks) {
        Tally own;
        synchronized (this) {
            own = recent != null && recent.threadId == Thread.currentThread().getId() ? recent : tally();
            for (int stage = 1; stage < STAGES.length; stage++) {
                own.totals[stage] += marks[stage] - marks[stage - 1];
                totals[stage] += marks[stage] - marks[stage - 1];
            }
            own.endedAt = marks[marks.length - 1];
            own.report.setProfileReport(++count, marks);
            if (last != own.report) {
                last = own.report;
            }
        }
        IProfileReportObserver observer = parent.getReportObserver();
        if (observer != null) {
            observer.receiveReport(kernelClass, device, new WeakReference<>(own.report));
        }
    }

    /** Null until the calling thread has completed a report. */
    synchronized Tally ownTally() {
        Tally own = byThread.get(Thread.currentThread());
        return own == null || own.report.getReportId() == 0 ? null : own;
    }

    boolean isFor(Device other) {
        return other == device;
    }

    synchronized ProfileReport lastReport() {
        return last;
    }

    private synchronized Tally tally() {
        Thread thread = Thread.currentThread();
        Tally own = byThread.get(thread);
        if (own == null) {
            own = new Tally(new ProfileReport(thread.getId(), kernelClass, device));
            byThread.put(thread, own);
        }
        recent = own;
        return own;
    }

    private String sharedRow(long shares) {
        double[] times = new double[STAGES.length];
        for (ProfilingEvent stage : STAGES) {
            times[stage.ordinal()] = getCumulativeElapsedTimeGlobal(stage) / shares;
        }
        return row(count, times);
    }

    private String row(long executes, double[] times) {
        StringBuilder text = new StringBuilder();
        text.append(String.format(Locale.ROOT, "%-26s %8d", device.getShortDescription(), executes));
        double total = 0;
        for (int stage = 1; stage < times.length; stage++) {
            text.append(String.format(Locale.ROOT, " %17.3f", times[stage]));
            total += times[stage];
        }
        return text.append(String.format(Locale.ROOT, " %12.3f", total)).toString();
    }

    private static long sum(long[] values) {
        long sum = 0;
        for (long value : values) {
            sum += value;
        }
        return sum;
    }
}
