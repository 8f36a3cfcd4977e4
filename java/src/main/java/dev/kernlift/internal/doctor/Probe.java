package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.settings.Settings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** What one child process found, as far as it got. */
public final class Probe implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ArrayList<DeviceInfo> devices = new ArrayList<>();
    private final ArrayList<Diagnostic> findings = new ArrayList<>();
    private String library = "";
    private String[][] platforms = {};
    private boolean seesHiddenGpu;
    private boolean complete;

    /** The OpenCL library that the child loaded, or nothing. */
    public String library() {
        return library;
    }

    /** In the default order, and then the unusable ones. */
    public List<DeviceInfo> devices() {
        return List.copyOf(devices);
    }

    /** What {@code kernlift.device} makes of these devices. */
    public DeviceChoice choice() {
        return new DeviceChoice(Settings.get().device(), DeviceChoice.rank(devices));
    }

    public List<Diagnostic> findings() {
        return List.copyOf(findings);
    }

    /** False if the child crashed, hung or did not start. The first finding then says which. */
    public boolean isComplete() {
        return complete;
    }

    /** Whether the child failed through no fault of a driver, so that nothing is known of them. */
    public boolean couldNotRun() {
        return findings.stream().anyMatch(finding -> finding.code() == SetupCodes.PROBE_FAILS);
    }

    /** Each platform's name, version and library. */
    String[][] platforms() {
        return platforms.clone();
    }

    boolean seesHiddenGpu() {
        return seesHiddenGpu;
    }

    void listed(String loaded, String[][] platformRows, List<DeviceInfo> all) {
        library = loaded;
        platforms = platformRows.clone();
        devices.addAll(DeviceChoice.rank(all));
        all.stream().filter(device -> !device.isUsable()).forEach(devices::add);
    }

    void noteHiddenGpu() {
        seesHiddenGpu = true;
    }

    /** Later findings go first: they come from a deeper look. */
    void found(List<Diagnostic> more) {
        findings.addAll(0, more);
    }

    void finish() {
        complete = true;
    }
}
