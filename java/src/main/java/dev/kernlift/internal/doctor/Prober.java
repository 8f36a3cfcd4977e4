package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.Settings;
import dev.kernlift.internal.SetupCodes;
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

    private final Duration timeout;

    /** Each child may take {@code timeout}. */
    public Prober(Duration timeout) {
        this.timeout = timeout;
    }

    /** Lists the devices of {@code library}, or, if that is empty, those that the settings give. */
    public Probe list(String library) {
        String chosen = library.isEmpty() ? Settings.get().library() : library;
        return run(ListingProbe.class, library, List.of(),
                (chosen.isEmpty() ? "an OpenCL driver" : chosen) + " %s while devices are listed",
                "Update or remove that driver. Until then, -Dkernlift.device=java keeps programs away from it.");
    }

    private Probe run(Class<?> program, String library, List<String> options, String cause, String remedy) {
        Probe probe = new Probe();
        try (Scratch scratch = new Scratch()) {
            Process child = scratch.start(command(program, library, options, scratch));
            boolean ended = child.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
            probe = new ProbeFile(scratch.file("result")).read();
            if (!probe.isComplete()) {
                String fate = ended ? "ends the process (exit code " + child.exitValue() + ")"
                        : "gives no answer within " + timeout.toSeconds() + " s";
                probe.found(List.of(new Diagnostic(ended ? SetupCodes.DRIVER_CRASHES : SetupCodes.DRIVER_HANGS,
                        Diagnostic.Stage.DISCOVERY, cause.replace("%s", fate),
                        remedy + (ended ? "" : " On a slow machine, try a longer --timeout."))
                        .withLog(lastWords(scratch))));
            }
        } catch (IOException | URISyntaxException e) {
            probe.found(List.of(cannotProbe(e)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            probe.found(List.of(cannotProbe(e)));
        }
        return probe;
    }

    private static Diagnostic cannotProbe(Exception e) {
        return new Diagnostic(SetupCodes.PROBE_FAILS, Diagnostic.Stage.DISCOVERY,
                "no child JVM could be run to probe the drivers",
                "Use a Java runtime that has bin/java, and set -Djava.io.tmpdir to a writable folder.")
                .withLog(e.toString());
    }

    private static ProcessBuilder command(Class<?> program, String library, List<String> options, Scratch scratch)
            throws URISyntaxException {
        Settings settings = Settings.get();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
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
