package dev.kernlift.fuzz;

import dev.kernlift.fuzz.Verdict.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A JVM that runs trials in one configuration. A kernel may crash or hang it; the next then gets a new one. */
final class Worker implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 240;
    private static final int TRIALS_PER_JVM = 100;
    private static final int LONGEST_LOG = 3000;
    private static final Pattern OCLGRIND_REPORT =
            Pattern.compile("Invalid (read|write)|data race|divergence|Unaligned|OCLGRIND FATAL|exceeds static array");

    private final Configuration configuration;
    private final List<String> options;
    private final Path folder;
    private Process process;
    private BufferedReader output;
    private int trials;

    /** Workers that share a folder share the driver's builds. */
    Worker(Configuration configuration, List<String> options, Path folder) {
        this.configuration = configuration;
        this.options = options;
        this.folder = folder;
    }

    Verdict judge(String name, Path classes) throws IOException {
        if (process == null) {
            start();
        }
        Process judging = process;
        CompletableFuture<Void> alarm = CompletableFuture.runAsync(() -> judging.toHandle().destroyForcibly(),
                CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS));
        long began = System.nanoTime();
        process.getOutputStream().write((name + "\t" + classes + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
        StringBuilder log = new StringBuilder();
        Verdict verdict = readVerdict(log);
        alarm.cancel(false);
        if (verdict == null || ++trials == TRIALS_PER_JVM) {
            close();
        }
        if (configuration == Configuration.OCLGRIND && OCLGRIND_REPORT.matcher(log).find()) {
            return new Verdict(Kind.OCLGRIND, log.toString());
        }
        boolean late = System.nanoTime() - began >= TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        return verdict != null ? verdict : new Verdict(late ? Kind.TIMEOUT : Kind.CRASH, log.toString());
    }

    private Verdict readVerdict(StringBuilder log) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            Verdict verdict = Verdict.fromLine(line);
            if (verdict != null) {
                return verdict;
            }
            if (log.length() < LONGEST_LOG || OCLGRIND_REPORT.matcher(line).find() && log.length() < 2 * LONGEST_LOG) {
                log.append(line).append('\n');
            }
        }
        return null;
    }

    private void start() throws IOException {
        Files.createDirectories(folder);
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java")
                .toString(),
                // The optimising compiler drops the stacks of frequent exceptions.
                "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-CreateCoredumpOnCrash",
                "--enable-native-access=ALL-UNNAMED", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8",
                "-Djava.io.tmpdir=" + folder, "-Dkernlift.cache=off", "-Dkernlift.fallback=none"));
        command.addAll(options);
        command.addAll(List.of(configuration.option, "-cp", Javac.CLASS_PATH, Trial.class.getName()));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().put("POCL_CACHE_DIR", folder.resolve("pocl").toString());
        builder.environment().put("CUDA_CACHE_PATH", folder.resolve("cuda").toString());
        builder.environment().putAll(configuration.environment());
        process = builder.start();
        output = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
        trials = 0;
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }
}
