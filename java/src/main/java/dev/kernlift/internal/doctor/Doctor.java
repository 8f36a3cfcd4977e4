package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Machine;
import dev.kernlift.internal.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Walks from the hardware to a running kernel. This process only reads files; children start the drivers. */
public final class Doctor {
    private final Prober prober;
    private final Report report = new Report();

    private Doctor(Prober prober) {
        this.prober = prober;
    }

    public static Report examine(Prober prober) {
        Doctor doctor = new Doctor(prober);
        doctor.walk();
        doctor.report.found(Settings.get().problems());
        return doctor.report;
    }

    private void walk() {
        report.step("java", System.getProperty("java.home"), System.getProperty("java.version") + " on "
                + System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        if (!NativeLibrary.isLoaded()) {
            report.found(List.of(NativeLibrary.failure().orElseThrow()));
            return;
        }
        report.steps("hardware", Machine.gpus(), "no GPU from NVIDIA, AMD, Intel or Arm was found");
        Probe listing = prober.list("");
        if (listing.couldNotRun() && listing.devices().isEmpty()) {
            report.found(listing.findings());
            return;
        }
        report.step("loader", listing.library().isEmpty() ? "none was loaded" : listing.library(), "");
        String[][] entries = Machine.icdEntries(listing.library());
        report.steps("ICD file", entries, "none");
        report.steps("platform", listing.platforms(), "none");
        for (DeviceInfo device : listing.devices()) {
            tryDevice(device);
        }
        if (!report.works() || listing.seesHiddenGpu()) {
            new LibrarySearch(prober, listing, entries, report).run();
        }
        report.found(listing.findings());
        DeviceChoice choice = listing.choice();
        report.choose(choice.devices());
        report.found(choice.problems());
    }

    private void tryDevice(DeviceInfo device) {
        Probe trial = device.isUsable() ? prober.runKernel("", device) : new Probe();
        List<Diagnostic> failures = trial.findings();
        boolean works = device.isUsable() && failures.isEmpty();
        Optional<Diagnostic> flaws = works ? Flaws.finding(device) : Optional.empty();
        String codes = failures.stream().map(failure -> ", KL" + failure.code()).collect(Collectors.joining());
        report.step("device", device.id() + " " + device.name(),
                trial.couldNotRun() ? "could not be tried" + codes
                        : !works ? "does not work" + codes
                        : flaws.map(finding -> "works for some kernels only, KL" + finding.code())
                                .orElse("ran a kernel, with Java's answer"));
        report.device(device, works);
        for (Diagnostic failure : failures) {
            report.found(List.of(trial.couldNotRun() ? failure : failure.withDevice(device.description())));
        }
        flaws.ifPresent(finding -> report.found(List.of(finding)));
    }
}
