package dev.kernlift.internal.cli;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.check.Inventory;
import dev.kernlift.internal.check.ProgramFiles;
import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.doctor.Probe;
import dev.kernlift.internal.doctor.Prober;
import dev.kernlift.internal.launch.Assumptions;
import dev.kernlift.internal.launch.DeclaredKernel;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Shows what a kernel class becomes on a device, or why it cannot run there. It runs none of the user's code. */
final class ExplainCommand implements Command {
    private static final String NO_DEVICE = "none";

    @Override
    public String name() {
        return "explain";
    }

    @Override
    public String usage() {
        return "CLASS --class-path PATH " + AssumedLaunch.USAGE + " [--device NAME|none] " + ProbeOptions.USAGE;
    }

    @Override
    public String summary() {
        return "Shows a kernel's OpenCL C, copies, checks and optimisations, or why it cannot run on a device.";
    }

    @Override
    public int run(Arguments arguments, PrintStream out) throws UsageException {
        ProbeOptions options = new ProbeOptions(arguments);
        List<String> given = arguments.options(ClassPath.OPTIONS);
        ClassPath path = new ClassPath(given.isEmpty() ? "." : String.join(File.pathSeparator, given));
        Optional<String> deviceName = arguments.option("--device");
        AssumedLaunch assumed = new AssumedLaunch(arguments);
        String typed = arguments.operand("the kernel's class");
        arguments.finish();

        Report report;
        try (Inventory inventory = new Inventory(); URLClassLoader plain = path.open()) {
            // The working folder may be a whole disk, so it is searched only if it was named.
            if (!given.isEmpty() && ClassPath.find(plain, typed).isEmpty()) {
                path.entries().stream().filter(File::exists).forEach(entry -> inventory.add(entry.toPath()));
            }
            ProgramFiles program = new ProgramFiles(inventory, plain);
            String name = ClassPath.find(program.seenFrom(""), typed).orElseThrow(() -> path.lacking(typed));
            ClassLoader files = program.seenFrom(name);
            ClassPath.requireKernel(files, name);
            report = new Report(name.replace('/', '.'));
            if (NativeLibrary.isLoaded()) {
                explain(new DeclaredKernel(files, name), choose(deviceName, options, report), assumed, report);
            } else {
                report.diagnostics.add(NativeLibrary.failure().orElseThrow());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        report.diagnostics.addAll(Settings.get().problems());
        if (options.json()) {
            out.println(report.toJson());
        } else {
            report.print(new Terminal(out));
        }
        return report.text != null ? SUCCESS : FAILURE;
    }

    private static void explain(DeclaredKernel kernel, DeviceInfo device, AssumedLaunch assumed, Report report)
            throws UsageException {
        assumed.settle(kernel.dimensions());
        Assumptions assumptions = assumed.assumptions();
        Outcome outcome = kernel.explain(device, assumed.launch(), assumptions);
        if (outcome.status() != Outcome.Status.REFUSED) {
            if (!assumptions.mistakes().isEmpty()) {
                throw new UsageException("--set: " + String.join("; ", assumptions.mistakes()));
            }
            report.assumed = assumed;
        }
        report.device = device;
        report.text = outcome.source().orElse(null);
        report.diagnostics.addAll(outcome.diagnostics());
    }

    /** Null where there is none. */
    private static DeviceInfo choose(Optional<String> name, ProbeOptions options, Report report)
            throws UsageException {
        String term = name.orElse("").strip().toLowerCase(Locale.ROOT);
        if (NO_DEVICE.equals(term) || name.isEmpty() && Settings.get().isJavaFirst()) {
            return null;
        }
        // This process starts no driver, so none can crash it.
        Probe listing = new Prober(options.timeout()).list("");
        if (!listing.isComplete()) {
            report.diagnostics.add(listing.findings().get(0));
            if (listing.devices().isEmpty()) {
                return null;
            }
        }
        DeviceChoice choice = name.isEmpty() ? listing.choice()
                : new DeviceChoice(List.of(term), DeviceChoice.rank(listing.devices()));
        if (choice.devices().isEmpty() && !choice.problems().isEmpty()) {
            Diagnostic problem = choice.problems().get(0);
            throw new UsageException((name.isEmpty() ? problem.cause() : "no device matches \"" + term + "\"")
                    + ". " + problem.remedy() + " With --device none, a typical GPU is assumed.");
        }
        return choice.devices().isEmpty() ? null : choice.devices().get(0);
    }

    /** What was found. Without a launch, the kernel was refused whatever the device. */
    private static final class Report {
        private final String className;
        private final List<Diagnostic> diagnostics = new ArrayList<>();
        private DeviceInfo device;
        private AssumedLaunch assumed;
        private String text;

        Report(String className) {
            this.className = className;
        }

        Json toJson() {
            return new Json().put("class", className).put("runs", text != null)
                    .put("device", device == null ? null : DevicesCommand.toJson(device))
                    .put("assumed", assumed == null ? null : assumed.toJson()).put("explanation", text)
                    .put("diagnostics", diagnostics);
        }

        void print(Terminal terminal) {
            if (assumed == null) {
                terminal.line(className + " cannot be translated:");
            } else {
                terminal.line(className + " on " + (device == null ? "a typical GPU" : device.description()));
                terminal.line("");
                assumed.print(terminal);
            }
            if (text != null) {
                terminal.line("");
                terminal.line(text.stripTrailing());
            }
            terminal.findings(diagnostics);
        }
    }
}
