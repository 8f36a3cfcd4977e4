package dev.kernlift.internal.cli;

import dev.kernlift.internal.doctor.Doctor;
import dev.kernlift.internal.doctor.Prober;
import dev.kernlift.internal.doctor.Report;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Prints the doctor's report. */
final class DoctorCommand implements Command {
    @Override
    public String name() {
        return "doctor";
    }

    @Override
    public String usage() {
        return ProbeOptions.USAGE;
    }

    @Override
    public String summary() {
        return "Checks hardware, drivers and devices, and gives the fix. Fails when no OpenCL device works.";
    }

    @Override
    public int run(Arguments arguments, PrintStream out) throws UsageException {
        ProbeOptions options = new ProbeOptions(arguments);
        arguments.finish();
        Report report = Doctor.examine(new Prober(options.timeout()));
        if (options.json()) {
            out.println(toJson(report));
        } else {
            print(report, new Terminal(out));
        }
        return report.works() ? SUCCESS : FAILURE;
    }

    private static Json toJson(Report report) {
        List<Json> steps = new ArrayList<>();
        for (Report.Step step : report.steps()) {
            steps.add(new Json().put("area", step.area()).put("subject", step.subject()).put("detail", step.detail()));
        }
        List<Json> devices = new ArrayList<>();
        report.devices().forEach((device, works) -> devices.add(DevicesCommand.toJson(device).put("works", works)));
        return new Json().put("works", report.works()).put("verdict", report.verdict())
                .put("fix", report.fix().orElse(null)).put("steps", steps).put("devices", devices)
                .put("findings", report.findings());
    }

    private static void print(Report report, Terminal terminal) {
        terminal.line("Checked:");
        for (Report.Step step : report.steps()) {
            terminal.row(step.area(), step.subject() + (step.detail().isEmpty() ? "" : ": " + step.detail()));
        }
        terminal.findings(report.findings());
        terminal.line("");
        terminal.line("Verdict: " + report.verdict());
        report.fix().ifPresent(fix -> terminal.line("Fix: " + fix));
    }
}
