package runner;

import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import workloads.Main;

/**
 * Measures Kernlift beside Aparapi on one device. Progress goes to standard error and a Markdown table to standard
 * output. The exit status is 1 if Kernlift failed a workload.
 */
public final class Bench {
    private static final String ROW = "| %-20s | %13s | %12s | %9s |%n";

    private final List<String> workloads = new ArrayList<>();
    private final List<String> properties = new ArrayList<>();
    private final Path folder = Path.of(System.getProperty("tool.folder"));
    private boolean withPeer = true;

    private Bench(String[] args) {
        for (String argument : args) {
            String name = argument.strip().toLowerCase(Locale.ROOT);
            if (argument.startsWith("-D")) {
                properties.add(argument);
            } else if (name.equals("--no-peer")) {
                withPeer = false;
            } else if (Main.names().contains(name)) {
                workloads.add(name);
            } else {
                stop(2, "'" + argument + "' is not --no-peer, -Dname=value or a workload: " + Main.names());
            }
        }
        if (workloads.isEmpty()) {
            workloads.addAll(Main.names());
        }
        if (withPeer && !Files.isDirectory(folder.resolve("aparapi"))) {
            stop(2, folder + " was prepared without Aparapi: prepare it again, or pass --no-peer");
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        System.exit(new Bench(args).run() ? 0 : 1);
    }

    private boolean run() throws IOException, InterruptedException {
        Contender kernlift = kernlift();
        Contender aparapi = new Contender("Aparapi", classPath("aparapi/*"), List.of(), false);
        Measurement probe = kernlift.runOnce("first-launch", false);
        if (!probe.succeeded()) {
            stop(1, "Kernlift ran on no OpenCL device: " + probe.failure());
        }
        StringBuilder table = new StringBuilder(String.format("%s (%s), Java %s, %d processors%s%n%n",
                probe.deviceName(), probe.deviceType(), Runtime.version(), Runtime.getRuntime().availableProcessors(),
                properties.isEmpty() ? "" : ", " + String.join(" ", properties)));
        table.append(String.format(ROW, "Workload", "Kernlift (ms)", "Aparapi (ms)", "Speed-up"));
        table.append(String.format(ROW, "-".repeat(20), "-".repeat(12) + ":", "-".repeat(11) + ":", "--------:"));
        boolean passed = true;
        for (int i = 0; i < workloads.size(); i++) {
            Measurement ours = measure(kernlift, i, probe);
            Measurement theirs = withPeer ? measure(aparapi, i, probe) : null;
            boolean comparable = ours.succeeded() && theirs != null && theirs.succeeded();
            table.append(String.format(ROW, workloads.get(i), cell(ours), cell(theirs),
                    comparable ? round(theirs.milliseconds() / ours.milliseconds()) : "-"));
            passed &= ours.succeeded();
        }
        System.out.print(table);
        return passed;
    }

    private Contender kernlift() {
        List<String> options = new ArrayList<>(properties);
        options.add("-Dkernlift.fallback=none");
        boolean fastMath = "true".equalsIgnoreCase(System.getenv("KERNLIFT_FAST_MATH"))
                || properties.stream().anyMatch("-Dkernlift.fastMath=true"::equalsIgnoreCase);
        return new Contender("Kernlift", classPath("kernlift.jar"), options, !fastMath);
    }

    private Measurement measure(Contender contender, int index, Measurement probe)
            throws IOException, InterruptedException {
        System.err.printf("[%d/%d] %s, %s: ", index + 1, workloads.size(), workloads.get(index), contender.name());
        boolean large = !probe.deviceType().equals("CPU");
        Measurement result = contender.measure(workloads.get(index), large).requireDevice(probe.deviceName());
        System.err.println(result.succeeded() ? cell(result) + " ms" : "failed: " + result.failure());
        return result;
    }

    private String classPath(String library) {
        return folder.resolve("classes") + File.pathSeparator + folder + File.separator + library;
    }

    private static String cell(Measurement measurement) {
        if (measurement == null) {
            return "-";
        }
        return measurement.succeeded() ? round(measurement.milliseconds()) : "failed";
    }

    private static String round(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
    }

    private static void stop(int status, String message) {
        System.err.println("bench: " + message);
        System.exit(status);
    }
}
