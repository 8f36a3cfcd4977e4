package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.device.DeviceInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the doctor looked at, what it found, and its verdict. */
public final class Report {
    /** One thing that was looked at. */
    public static final class Step {
        private final String area;
        private final String subject;
        private final String detail;

        private Step(String area, String subject, String detail) {
            this.area = area;
            this.subject = subject;
            this.detail = detail;
        }

        /** Such as {@code hardware} or {@code loader}. */
        public String area() {
            return area;
        }

        public String subject() {
            return subject;
        }

        public String detail() {
            return detail;
        }
    }

    private final List<Step> steps = new ArrayList<>();
    private final Map<DeviceInfo, Boolean> devices = new LinkedHashMap<>();
    private final List<Diagnostic> findings = new ArrayList<>();
    private List<DeviceInfo> chosen = List.of();

    Report() {
    }

    /** From the hardware to the devices. */
    public List<Step> steps() {
        return List.copyOf(steps);
    }

    /** Whether each device, best first, ran the kernel and gave Java's answer. */
    public Map<DeviceInfo, Boolean> devices() {
        return Collections.unmodifiableMap(devices);
    }

    /** The most telling first. */
    public List<Diagnostic> findings() {
        return Findings.ordered(findings);
    }

    /** Whether any OpenCL device works. */
    public boolean works() {
        return devices.containsValue(true);
    }

    public String verdict() {
        if (!works()) {
            boolean isUntried = findings.stream().anyMatch(finding -> finding.code() == SetupCodes.PROBE_FAILS);
            return isUntried ? "The doctor could not try the drivers, so they may well work."
                    : "No OpenCL device works.";
        }
        int working = Collections.frequency(devices.values(), true);
        String count = working + " of " + devices.size() + " OpenCL devices work.";
        return count + chosen.stream().filter(devices::get).findFirst()
                .map(best -> " The first choice among them is " + best.name() + " (" + best.id() + ")"
                        + (Flaws.of(best).isEmpty() ? "." : ", for the kernels that it gets right."))
                .orElse(" kernlift.device chooses none of them.");
    }

    /** The remedy of the most telling finding, unless all are harmless. */
    public Optional<String> fix() {
        // A flawed device needs no fix beside a sound one.
        boolean hasSoundDevice = devices.entrySet().stream()
                .anyMatch(entry -> entry.getValue() && Flaws.of(entry.getKey()).isEmpty());
        return findings().stream().filter(finding -> !Findings.isHarmless(finding))
                .filter(finding -> finding.code() != SetupCodes.FLAWED_DEVICE || !hasSoundDevice)
                .findFirst().map(Report::fixOf);
    }

    /** The fix is read alone, so it says which setting, library or failing device it is for. */
    private static String fixOf(Diagnostic finding) {
        if (finding.stage() == Diagnostic.Stage.SETTINGS || finding.code() == Findings.LOADER_SHADOWED) {
            return finding.cause() + ". " + finding.remedy();
        }
        boolean blamesDevice = finding.stage() != Diagnostic.Stage.DISCOVERY && !finding.device().isEmpty();
        return (blamesDevice ? "For " + finding.device() + ": " : "") + finding.remedy();
    }

    void step(String area, String subject, String detail) {
        steps.add(new Step(area, subject, detail));
    }

    /** One step for each row of a subject and its details, or one that says there are none. */
    void steps(String area, String[][] rows, String none) {
        for (String[] row : rows) {
            step(area, row[0], String.join(", ", List.of(row).subList(1, row.length)));
        }
        if (rows.length == 0) {
            step(area, none, "");
        }
    }

    void device(DeviceInfo device, boolean works) {
        devices.put(device, works);
    }

    void choose(List<DeviceInfo> order) {
        chosen = order;
    }

    void found(List<Diagnostic> more) {
        findings.addAll(more);
    }
}
