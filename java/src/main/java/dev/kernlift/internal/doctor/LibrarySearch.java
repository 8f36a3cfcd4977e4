package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Machine;
import dev.kernlift.internal.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tries other OpenCL libraries one at a time, when the one in use falls short: to find a copy that works, and to name
 * the driver that brought a listing down.
 */
final class LibrarySearch {
    /** Each costs a child JVM. */
    private static final int MOST_LIBRARIES = 16;

    private final Prober prober;
    private final Probe listing;
    private final String[][] icdEntries;
    private final Report report;
    private final Set<String> tried = new HashSet<>();
    private final Set<String> knownDevices = new HashSet<>();
    private final List<Map.Entry<DeviceInfo, Diagnostic>> advice = new ArrayList<>();
    private final List<Diagnostic> misfits = new ArrayList<>();

    LibrarySearch(Prober prober, Probe listing, String[][] icdEntries, Report report) {
        this.prober = prober;
        this.listing = listing;
        this.icdEntries = icdEntries.clone();
        this.report = report;
        listing.devices().forEach(device -> knownDevices.add(device.id()));
    }

    /** Adds a step for each library, and the findings, to the report. */
    void run() {
        tried.add(realPath(listing.library()));
        for (String[] platform : listing.platforms()) {
            tried.add(realPath(platform[2]));
        }
        for (String[] entry : icdEntries) {
            // A loader that came back has tried each of these, and the listing says what is wrong with it.
            if (!entry[1].isEmpty() && tried.add(realPath(entry[1])) && listing.library().isEmpty()) {
                tryLibrary(entry[1], entry[0]);
            }
        }
        List<String> others = Machine.libraries().stream().filter(library -> !tried.contains(library))
                .collect(Collectors.toList());
        others.stream().limit(MOST_LIBRARIES).forEach(library -> tryLibrary(library, sourceOf(library)));
        others.stream().skip(MOST_LIBRARIES).forEach(library -> report.step("library", library, "not tried"));

        advice.sort(Comparator.comparing(item -> item.getKey().type()));
        advice.forEach(item -> report.found(List.of(item.getValue())));
        // A copy for another word size is normal, until it is the reason that nothing works.
        if (!report.works() && (!advice.isEmpty() || listing.library().isEmpty())) {
            report.found(misfits);
        }
    }

    /** {@code source} is the ICD file that names the library, if one does. */
    private void tryLibrary(String library, String source) {
        Optional<Diagnostic> misfit = Machine.wrongArchitecture(library);
        if (misfit.isPresent()) {
            report.step("library", library, misfit.get().cause().replace(library + " is ", ""));
            misfits.add(misfit.get());
            return;
        }
        Probe probe = prober.list(library);
        report.step("library", library, describe(probe));
        if (!probe.isComplete() && !probe.couldNotRun() && !listing.isComplete()) {
            report.found(List.of(blame(probe.findings().get(0), source)));
        }
        for (DeviceInfo device : probe.devices()) {
            if (device.isUsable() && !knownDevices.contains(device.id())
                    && prober.runKernel(library, device).findings().isEmpty()) {
                advice.add(Map.entry(device, advise(library, source, device)));
                probe.devices().forEach(known -> knownDevices.add(known.id()));
            }
        }
    }

    private static String describe(Probe probe) {
        if (!probe.devices().isEmpty()) {
            return "shows " + probe.devices().stream().map(DeviceInfo::name).collect(Collectors.joining(", "));
        }
        if (!probe.isComplete()) {
            return probe.couldNotRun() ? "could not be tried" : "crashes or hangs";
        }
        return probe.library().isEmpty() ? "cannot be used: " + probe.findings().get(0).log() : "shows no devices";
    }

    private static Diagnostic blame(Diagnostic failure, String source) {
        if (!source.endsWith(".icd")) {
            return failure;
        }
        return new Diagnostic(failure.code(), failure.stage(), failure.cause(),
                "Update that driver, or switch it off: `sudo mv " + shellWord(source) + " " + shellWord(source + ".off")
                        + "`.").withLog(failure.log());
    }

    private Diagnostic advise(String library, String source, DeviceInfo device) {
        boolean mayBeStub = listing.isComplete() && listing.devices().isEmpty() && Settings.get().library().isEmpty();
        Optional<Diagnostic> shadowing = mayBeStub ? Machine.shadowing(listing.library(), library) : Optional.empty();
        if (shadowing.isPresent()) {
            return shadowing.get();
        }
        String inUse = listing.library().isEmpty() ? "no OpenCL library lists it now"
                : "the library in use, " + listing.library() + ", "
                        + (listing.platforms().length == 0 ? "reports no platforms" : "does not list it");
        boolean lacksIcdFile = source.isEmpty() && !new File(library).getName().startsWith("libOpenCL");
        return new Diagnostic(lacksIcdFile ? SetupCodes.DRIVER_WITHOUT_ICD_FILE : SetupCodes.BETTER_LIBRARY,
                Diagnostic.Stage.DISCOVERY,
                library + (lacksIcdFile ? ", which no ICD file in force names," : "") + " runs kernels on "
                        + device.name() + ", but " + inUse,
                "Start Java with -Dkernlift.library=" + shellWord(library) + ", or set KERNLIFT_LIBRARY to that path.")
                .withDevice(device.description());
    }

    /** The entry that names the library by a bare name, which the dynamic linker may have failed to find. */
    private String sourceOf(String library) {
        return List.of(icdEntries).stream()
                .filter(entry -> !entry[1].isEmpty() && new File(library).getName().startsWith(entry[1]))
                .map(entry -> entry[0]).findFirst().orElse("");
    }

    private static String realPath(String library) {
        try {
            return library.contains("/") ? new File(library).getCanonicalPath() : library;
        } catch (IOException e) {
            return library;
        }
    }

    private static String shellWord(String text) {
        return text.matches("[\\w/.+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
