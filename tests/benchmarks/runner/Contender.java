package runner;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One library under test. Each measurement gets a new JVM.
 *
 * @param exact whether its results must have Java's bits
 */
record Contender(String name, String classPath, List<String> jvmOptions, boolean exact) {
    private static final int LIMIT_MINUTES = 5;
    private static final int COLD_STARTS = 5;

    Measurement measure(String workload, boolean large) throws IOException, InterruptedException {
        Measurement first = runOnce(workload, large);
        if (!workload.equals("first-launch") || !first.succeeded()) {
            return first;
        }
        // A JVM has only one first launch. The run above has warmed the disk caches.
        List<Measurement> starts = new ArrayList<>();
        while (starts.size() < COLD_STARTS) {
            Measurement start = runOnce(workload, large);
            if (!start.succeeded()) {
                return start;
            }
            starts.add(start);
        }
        starts.sort(Comparator.comparingDouble(Measurement::milliseconds));
        return starts.get(COLD_STARTS / 2);
    }

    Measurement runOnce(String workload, boolean large) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", classPath, "workloads.Main",
                workload, large ? "large" : "small", exact ? "exact" : "close"));
        Path log = Files.createTempFile("kernlift-bench", ".log");
        try {
            Process jvm = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
            if (!jvm.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
                jvm.destroyForcibly();
                return Measurement.failed("no result after " + LIMIT_MINUTES + " minutes");
            }
            String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
            return output.lines().filter(line -> line.startsWith("result\t")).findFirst().map(Measurement::parse)
                    .orElseGet(() -> Measurement.failed("exit status " + jvm.exitValue() + "\n" + output.strip()));
        } finally {
            Files.delete(log);
        }
    }
}
