package dev.kernlift.internal.cli;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.doctor.Findings;
import dev.kernlift.internal.doctor.Flaws;
import dev.kernlift.internal.doctor.Probe;
import dev.kernlift.internal.doctor.Prober;
import dev.kernlift.internal.settings.Settings;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Lists each device with the properties that decide whether kernels run on it. */
final class DevicesCommand implements Command {
    private static final List<String> UNITS = List.of("bytes", "KiB", "MiB", "GiB", "TiB");

    @Override
    public String name() {
        return "devices";
    }

    @Override
    public String usage() {
        return ProbeOptions.USAGE;
    }

    @Override
    public String summary() {
        return "Lists the OpenCL devices in the order in which kernels try them.";
    }

    @Override
    public int run(Arguments arguments, PrintStream out) throws UsageException {
        ProbeOptions options = new ProbeOptions(arguments);
        arguments.finish();
        Probe listing = new Prober(options.timeout()).list("");
        DeviceChoice choice = listing.choice();
        List<DeviceInfo> devices = new ArrayList<>(choice.devices());
        listing.devices().stream().filter(device -> !choice.devices().contains(device)).forEach(devices::add);

        List<Diagnostic> findings = new ArrayList<>(Settings.get().problems());
        findings.addAll(listing.findings());
        findings.addAll(choice.problems());
        findings = Findings.ordered(findings);
        if (options.json()) {
            List<Json> items = new ArrayList<>();
            devices.forEach(device -> items.add(toJson(device).put("chosen", choice.devices().contains(device))));
            out.println(new Json().put("library", listing.library()).put("devices", items).put("findings", findings));
        } else {
            Terminal terminal = new Terminal(out);
            terminal.line("OpenCL devices: " + (devices.isEmpty() ? "none" : devices.size()));
            devices.forEach(device -> print(device, choice, terminal));
            terminal.findings(findings);
        }
        return listing.isComplete() ? SUCCESS : FAILURE;
    }

    static Json toJson(DeviceInfo device) {
        int[] extent = device.maxGroupExtent();
        return new Json().put("id", device.id()).put("type", device.type().label()).put("name", device.name())
                .put("vendor", device.vendor()).put("platform", device.platformName())
                .put("platformVersion", device.platformVersion()).put("library", device.library())
                .put("loadedDirectly", device.isUnlisted()).put("driverVersion", device.driverVersion())
                .put("version", device.version()).put("languageVersion", device.languageVersion())
                .put("usable", device.isUsable()).put("computeUnits", device.computeUnits())
                .put("maxGroupSize", device.maxGroupSize())
                .put("maxGroupExtent", List.of(extent[0], extent[1], extent[2]))
                .put("globalMemoryBytes", device.globalMemoryBytes()).put("maxBufferBytes", device.maxBufferBytes())
                .put("localMemoryBytes", device.localMemoryBytes()).put("unifiedMemory", device.hasUnifiedMemory())
                .put("doubles", device.hasDoubles()).put("longs", device.hasLongs())
                .put("longAtomics", device.hasLongAtomics()).put("exactDivideSqrt", device.hasExactDivideSqrt())
                .put("denormals", device.hasDenormals()).put("extensions", device.extensions())
                .put("emulator", device.isEmulator()).put("watchdog", device.hasWatchdog())
                .put("flaws", Flaws.of(device));
    }

    private static void print(DeviceInfo device, DeviceChoice choice, Terminal terminal) {
        int place = choice.devices().indexOf(device);
        int[] extent = device.maxGroupExtent();
        String unused = device.isUsable() ? "never: kernlift.device leaves it out" : "never: it is unusable";
        terminal.line("");
        terminal.line(device.id() + "  " + device.name());
        terminal.row("tried", place >= 0 ? "as number " + (place + 1) : unused);
        terminal.row("type", device.type().label() + (device.isEmulator() ? " (an emulator on the CPU), " : ", ")
                + device.computeUnits() + " compute units");
        terminal.row("platform", device.platformName() + " (" + device.vendor() + ")");
        terminal.row("driver", device.driverVersion() + ", " + device.library()
                + (device.isUnlisted() ? ", loaded directly" : ""));
        terminal.row("versions", device.version() + "; " + device.languageVersion());
        terminal.row("memory", size(device.globalMemoryBytes()) + (device.hasUnifiedMemory() ? " unified" : "")
                + "; largest buffer " + size(device.maxBufferBytes()) + "; local " + size(device.localMemoryBytes()));
        terminal.row("work groups", "up to " + device.maxGroupSize() + " items, within " + extent[0] + " x "
                + extent[1] + " x " + extent[2] + (device.groupPrivateBytes() > 0
                        ? "; private " + size(device.groupPrivateBytes()) : ""));
        terminal.row("watchdog", device.hasWatchdog() ? "likely" : "no");
        terminal.row("doubles", device.hasBrokenDoubles() ? "unreliable" : device.hasDoubles() ? "yes" : "no");
        terminal.row("longs", device.hasLongs() ? "yes" : "no");
        terminal.row("64-bit atomics", device.hasLongAtomics() ? "yes" : "no");
        terminal.row("floats", exactness(device));
        for (String flaw : Flaws.of(device)) {
            terminal.row("flaw", flaw + (DeviceChoice.names(Settings.get().device(), device)
                    ? "; accepted, since kernlift.device names the device"
                    : "; such kernels go elsewhere"));
        }
    }

    private static String exactness(DeviceInfo device) {
        return (device.hasDenormals() ? "exact: Java's bits" : "may differ from Java's bits: no denormals")
                + (device.hasExactDivideSqrt() ? "" : "; Kernlift corrects its division and sqrt");
    }

    private static String size(long bytes) {
        int unit = 0;
        double amount = bytes;
        for (; amount >= 1024 && unit + 1 < UNITS.size(); unit++) {
            amount /= 1024;
        }
        return String.format(Locale.ROOT, "%.1f", amount).replace(".0", "") + " " + UNITS.get(unit);
    }
}
