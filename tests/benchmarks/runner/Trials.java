package runner;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Takes each measurement in a new JVM, on the device that Kernlift chooses. */
final class Trials {
    private static final int LIMIT_MINUTES = 5;
    private static final int COLD_STARTS = 5;
    /** A peer stops warming up after this long, and then repeating. */
    private static final int PEER_LIMIT_MILLISECONDS = 400;
    private static final String IN_JAVA = "Java";
    private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

    private record Device(String type, String name) {}

    /** The device is null after a failure. */
    private record Report(Measurement measurement, Device device) {}

    private final Path folder;
    private final Options options;
    /** By command line, since several rows may ask the same of a contender. */
    private final Map<List<String>, Measurement> taken = new HashMap<>();
    private Device device = new Device("CPU", "");

    Trials(Path folder, Options options) throws BenchException, IOException, InterruptedException {
        this.folder = folder;
        this.options = options;
        Workload smallest = Workload.ALL.stream().filter(Workload::isColdStart).findFirst().orElseThrow();
        Report probe = run(Contender.KERNLIFT, command(Contender.KERNLIFT, smallest), 1);
        if (probe.device() == null || probe.device().name().equals(IN_JAVA)) {
            throw new BenchException(1, "Kernlift ran on no OpenCL device. " + probe.measurement().failure());
        }
        device = probe.device();
    }

    /** The device and all else that the figures depend on. */
    String conditions() {
        return String.format("%s (%s), Java %s, %d processors%s", device.name(), device.type(),
                System.getProperty("java.version"), Runtime.getRuntime().availableProcessors(),
                options.properties.isEmpty() ? "" : ", " + String.join(" ", options.properties));
    }

    Measurement measure(Contender contender, Workload workload) throws IOException, InterruptedException {
        List<String> command = command(contender, workload);
        if (!taken.containsKey(command)) {
            taken.put(command, workload.isColdStart() ? medianStart(contender, command)
                    : runOnDevice(contender, command, share(contender, workload)));
        }
        return taken.get(command);
    }

    /** A JVM has only one first launch. The first JVM warms the disk caches. */
    private Measurement medianStart(Contender contender, List<String> command)
            throws IOException, InterruptedException {
        List<Measurement> starts = new ArrayList<>();
        while (starts.size() <= COLD_STARTS) {
            Measurement start = runOnDevice(contender, command, 1);
            if (!start.succeeded()) {
                return start;
            }
            starts.add(start);
        }
        starts.remove(0);
        starts.sort(Comparator.comparingDouble(Measurement::milliseconds));
        return starts.get(COLD_STARTS / 2);
    }

    /** A time from another device is no comparison. */
    private Measurement runOnDevice(Contender contender, List<String> command, int share)
            throws IOException, InterruptedException {
        Report report = run(contender, command, share);
        String wanted = contender.runsInJava() ? IN_JAVA : device.name();
        return report.device() == null || report.device().name().equals(wanted) ? report.measurement()
                : Measurement.failed("ran on " + report.device().name() + ", not on " + wanted);
    }

    private boolean isLarge() {
        return !device.type().equals("CPU");
    }

    private int share(Contender contender, Workload workload) {
        return contender.runsInJava() && isLarge() ? workload.javaShare() : 1;
    }

    private List<String> command(Contender contender, Workload workload) {
        boolean fast = (workload.allowsFastMath() || options.fastMath()) && !contender.runsInJava();
        boolean exact = !fast && contender != Contender.APARAPI && contender != Contender.CLBLAST;
        // In Java all data is resident, so that a row and its twin can share a measurement.
        Workload asked = !contender.runsInJava() || workload.isColdStart() ? workload
                : Workload.ALL.stream().filter(twin -> twin.job().equals(workload.job()))
                        .max(Comparator.comparingInt(Workload::repeats)).orElseThrow();
        List<String> command = new ArrayList<>(List.of(JAVA_HOME.resolve("bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED", "-Dbench.engine=" + contender.engine,
                "-Dbench.job=" + asked.job(), "-Dbench.repeats=" + asked.repeats(), "-Dbench.large=" + isLarge(),
                "-Dbench.resident=" + (asked.isResident() && !contender.runsInJava()), "-Dbench.exact=" + exact,
                "-Dbench.scale=" + (contender == Contender.TENFOLD ? 10 : 1.0 / share(contender, workload)),
                "-Dbench.device=" + device.name(), "-Dbench.byHand=" + folder.resolve("by_hand")));
        if (contender.isKernlift()) {
            command.addAll(options.properties);
            command.add("-Dkernlift.fastMath=" + fast);
            command.add("-Dkernlift.fallback=none");
        }
        if (contender.runsInJava()) {
            command.add("-Dkernlift.device=java");
        }
        if (contender == Contender.TENFOLD) {
            command.add("-XX:MaxRAMPercentage=70");
        } else if (contender != Contender.KERNLIFT) {
            command.add("-Dbench.limit=" + PEER_LIMIT_MILLISECONDS);
        }
        String library = contender == Contender.APARAPI ? "aparapi" + File.separator + "*" : "kernlift.jar";
        String classPath = folder.resolve("classes") + File.pathSeparator + folder + File.separator + library;
        command.addAll(List.of("-cp", classPath, "workloads.Main"));
        return command;
    }

    private static Report run(Contender contender, List<String> command, int share)
            throws IOException, InterruptedException {
        Path log = Files.createTempFile("kernlift-bench", ".log");
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
            if (!contender.isKernlift() && !contender.runsInJava()) {
                chainSignals(builder.environment());
            }
            Process jvm = builder.start();
            if (!jvm.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
                jvm.destroyForcibly();
                return new Report(Measurement.failed("no result after " + LIMIT_MINUTES + " minutes"), null);
            }
            String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
            return output.lines().filter(line -> line.startsWith("result\t")).findFirst()
                    .map(line -> parse(line, share)).orElseGet(() -> new Report(
                            Measurement.failed("exit status " + jvm.exitValue() + "\n" + output.strip()), null));
        } finally {
            Files.delete(log);
        }
    }

    /**
     * Listing PoCL's device installs LLVM's one-shot handler for SIGSEGV, and only Kernlift puts the JVM's back.
     * Without libjsig the others can die in code that runs on several threads, such as the checks.
     */
    private static void chainSignals(Map<String, String> environment) {
        String path = JAVA_HOME.resolve("lib/libjsig.so").toString();
        // LD_PRELOAD cannot hold a space. The launcher finds the bare name too, but PoCL's linker then complains.
        environment.merge("LD_PRELOAD", path.contains(" ") ? "libjsig.so" : path,
                (others, jsig) -> jsig + ":" + others);
    }

    /** Reads the line that {@code workloads.Main} prints. */
    private static Report parse(String line, int share) {
        String[] parts = line.split("\t", 6);
        return new Report(new Measurement(share * Double.parseDouble(parts[1]), share, Long.parseLong(parts[2]),
                Long.parseLong(parts[3]), ""), new Device(parts[4], parts[5]));
    }
}
