package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Starts drivers in child JVMs, so that one that crashes or hangs becomes a finding. A child is this very JVM with
 * this process's settings, and so meets the libraries that a user's program would.
 */
public final class Prober {
    private static final int LOG_CHARS = 4000;
    /** The exit code after SIGKILL, which no crash raises. */
    private static final int KILLED = 128 + 9;

    private final Duration timeout;

    /** Each child may take {@code timeout}. */
    public Prober(Duration timeout) {
        this.timeout = timeout;
    }

    /** Lists the devices of {@code library}, or, if that is empty, those that the settings give. */
    public Probe list(String library) {
        String chosen = library.isEmpty() ? Settings.get().library() : library;
        return run(ListingProbe.class, library, List.of(),
                "listing the devices" + (chosen.isEmpty() ? "" : " of " + chosen),
                "Update or remove the driver; `java -jar kernlift.jar doctor` names it. Until then, "
                        + "-Dkernlift.device=java keeps programs away from it.");
    }

    /** Runs a kernel on a device that {@link #list} gave for that library. It has no findings if the device works. */
    Probe runKernel(String library, DeviceInfo device) {
        List<String> options = List.of("-Dkernlift.device=" + device.id(), "-Dkernlift.fallback=none",
                "-Dkernlift.fastMath=false");
        return run(KernelProbe.class, library, options, "building and running a kernel with " + device.library(),
                "Update that driver. Until then, leave this device out of kernlift.device.");
    }

    private Probe run(Class<?> program, String library, List<String> options, String activity, String remedy) {
        Probe probe = new Probe();
        try (Scratch scratch = new Scratch()) {
            Process child = scratch.start(command(program, library, options, scratch));
            boolean ended = child.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
            ProbeFile result = new ProbeFile(scratch.file("result"));
            probe = result.read();
            if (!probe.isComplete()) {
                String log = lastWords(scratch);
                Diagnostic failure = !result.hasStarted() ? cannotProbe(ended
                        ? "it ended with exit code " + child.exitValue() + " before it reached any"
                        : "it had not started after " + timeout.toSeconds() + " s")
                        : ended ? crash(activity, child.exitValue(), remedy, log) : hang(activity, remedy);
                probe.found(List.of(failure.withLog(log)));
            }
        } catch (IOException | URISyntaxException | SecurityException | OutOfMemoryError e) {
            // The JVM reports it as a lack of memory when the system refuses the thread that waits for a child.
            probe.found(List.of(cannotProbe("it could not be started").withLog(e.toString())));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            probe.found(List.of(cannotProbe("the wait for it was interrupted")));
        }
        return probe;
    }

    private static Diagnostic crash(String activity, int exitCode, String remedy, String log) {
        if (log.contains("Exception in thread \"main\"") || log.contains("insufficient memory for the Java Runtime")) {
            return cannotProbe("Java itself failed");
        }
        if (exitCode == KILLED) {
            return cannotProbe("the system killed it, most likely for lack of memory");
        }
        return new Diagnostic(SetupCodes.DRIVER_CRASHES, Diagnostic.Stage.DISCOVERY,
                activity + " crashes the process (exit code " + exitCode + ")", remedy);
    }

    private Diagnostic hang(String activity, String remedy) {
        return new Diagnostic(SetupCodes.DRIVER_HANGS, Diagnostic.Stage.DISCOVERY,
                activity + " hangs: it gave no answer within " + timeout.toSeconds() + " s",
                remedy + " On a slow machine, try a longer --timeout.");
    }

    private static Diagnostic cannotProbe(String why) {
        return new Diagnostic(SetupCodes.PROBE_FAILS, Diagnostic.Stage.DISCOVERY,
                "a child JVM, " + java() + ", could not probe the drivers, through no fault of theirs: " + why,
                "Let this process start a second JVM: use a Java runtime that has bin/java, set -Djava.io.tmpdir to a "
                        + "writable folder, and raise the limits on processes and memory (ulimit, or the container's). "
                        + "If the log shows an exception in Kernlift, please report it.");
    }

    private static Path java() {
        return Path.of(System.getProperty("java.home"), "bin", "java");
    }

    private static ProcessBuilder command(Class<?> program, String library, List<String> options, Scratch scratch)
            throws URISyntaxException {
        Settings settings = Settings.get();
        List<String> command = new ArrayList<>(List.of(
                java().toString(),
                "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=" + scratch.file("crash"),
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-Dkernlift.cache=off",
                "-Dkernlift.library=" + (library.isEmpty() ? settings.library() : library),
                "-Dkernlift.hostRoot=" + settings.hostRoot(),
                "-Dkernlift.sharedMemory=" + settings.sharedMemory()));
        if (Runtime.version().feature() >= 17) {
            command.add("--enable-native-access=ALL-UNNAMED");
        }
        command.addAll(options);
        command.addAll(List.of(
                "-cp", Path.of(program.getProtectionDomain().getCodeSource().getLocation().toURI()).toString(),
                program.getName(), scratch.file("result")));

        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true)
                .redirectOutput(new File(scratch.file("output")));
        Map<String, String> environment = builder.environment();
        // These can name an agent or a debugger's port. The settings among them were passed above.
        environment.keySet().removeIf(name -> name.matches("JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS"));
        // Drivers cache what they build, and the doctor leaves nothing behind.
        for (String name : List.of("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR")) {
            environment.put(name, scratch.file("cache"));
        }
        return builder;
    }

    /** The end of the child's output, less the parts of a JVM's crash report that name files which are now gone. */
    private static String lastWords(Scratch scratch) throws IOException {
        String output = new String(Files.readAllBytes(Path.of(scratch.file("output"))), StandardCharsets.UTF_8);
        String words = output.replaceAll("(?s)# (CreateCoredumpOnCrash|An error report).*", "")
                .replaceAll("(?m)^#(| JRE version.*| Java VM.*)\\R", "").strip();
        return words.substring(Math.max(0, words.length() - LOG_CHARS));
    }
}
