package dev.kernlift.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs a program on the packaged jar in a JVM of its own, since a process lists its drivers only once. */
public final class ChildJvm {
    /** Is given all that each child has printed. */
    static volatile Consumer<String> listener = text -> { };

    private static final int PATIENCE_SECONDS = 180;

    /** How a child ended, and what it printed. */
    public record Result(int exitCode, String out, String err) {
        /** The standard output of a child that succeeded. */
        public String successfulOut() {
            if (exitCode != 0) {
                throw new AssertionError("the child JVM failed: " + this);
            }
            return out;
        }
    }

    private final Path folder;
    private final ProcessBuilder process = new ProcessBuilder();
    private final List<String> wrapper = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private Path home = Path.of(System.getProperty("java.home"));

    /**
     * A JVM that keeps its files in {@code folder}, and has none of the parent's Kernlift or loader settings. The
     * folder stands for its machine too, so that a real GPU changes no test's outcome.
     */
    public ChildJvm(Path folder) {
        this.folder = folder;
        process.directory(folder.toFile()).environment().keySet()
                .removeIf(name -> name.matches("KERNLIFT_.*|OCL_ICD_.*|OPENCL_VENDOR_PATH|_?JAVA_(TOOL_)?OPTIONS"));
        options.addAll(List.of("-ea", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-CreateCoredumpOnCrash",
                "--enable-native-access=ALL-UNNAMED", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
        String checks = System.getenv("TEST_JVM_OPTIONS_FILE");
        if (checks != null) {
            options.add("@" + checks);
        }
        // scripts/test-drivers names the driver that it tries.
        String vendors = System.getenv("TEST_ICD_VENDORS");
        if (vendors != null) {
            variable("OCL_ICD_VENDORS", vendors);
            Optional.ofNullable(System.getenv("KERNLIFT_DEVICE")).ifPresent(name -> variable("KERNLIFT_DEVICE", name));
        }
        property("java.io.tmpdir", folder).property("kernlift.hostRoot", folder).variable("TMPDIR", folder)
                .variable("KERNLIFT_CACHE", folder.resolve("cache"));
    }

    /** Has the real ICD loader list these drivers and no others. Each one's platforms keep their order. */
    public ChildJvm drivers(FakeDriver... drivers) {
        process.environment().remove("KERNLIFT_DEVICE", String.valueOf(System.getenv("KERNLIFT_DEVICE")));
        try {
            Path vendors = Files.createTempDirectory(folder, "vendors");
            for (int i = 0; i < drivers.length; i++) {
                Path library = drivers[i].install();
                Files.writeString(vendors.resolve(i + ".icd"), library + "\n");
                if (i == 0) {
                    property(FakeCounters.PROPERTY, library);
                }
            }
            return variable("OCL_ICD_VENDORS", vendors).variable("OCL_ICD_PLATFORM_SORT", "none");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Hides the system's OpenCL behind files that the dynamic linker refuses, and starts no driver directly. */
    public ChildJvm withoutOpenCl() {
        try {
            Path shadow = Files.createTempDirectory(folder, "lib");
            Files.createFile(shadow.resolve("libOpenCL.so.1"));
            Files.createFile(shadow.resolve("libOpenCL.so"));
            return variable("LD_LIBRARY_PATH", shadow).variable("OCL_ICD_VENDORS", shadow);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes file permissions bind the child even when the tests run as root. */
    public ChildJvm boundByPermissions() {
        if ("root".equals(System.getProperty("user.name"))) {
            wrapper.addAll(List.of("setpriv", "--inh-caps=-all", "--bounding-set=-dac_override,-dac_read_search"));
        }
        return this;
    }

    /** Starts the JVM through this command, which gets it as further arguments. */
    public ChildJvm through(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    /** Uses another Java installation than the tests' own. */
    public ChildJvm runtime(Path javaHome) {
        home = javaHome;
        return this;
    }

    public ChildJvm property(String name, Object value) {
        return option("-D" + name + "=" + value);
    }

    public ChildJvm option(String option) {
        options.add(option);
        return this;
    }

    public ChildJvm variable(String name, Object value) {
        process.environment().put(name, value.toString());
        return this;
    }

    /** Runs a test class's {@code main}, with the jar and the test classes, but not JUnit, on the class path. */
    public Result run(Class<?> program, String... arguments) {
        return start(List.of("-cp", jar() + File.pathSeparator + locationOf(program), program.getName()), arguments);
    }

    /** Runs {@code java -jar kernlift.jar}. */
    public Result runJar(String... arguments) {
        return start(List.of("-jar", jar().toString()), arguments);
    }

    public static Path jar() {
        return Path.of(System.getProperty("test.jar")).toAbsolutePath().normalize();
    }

    /** The folder or jar that a class came from. */
    public static Path locationOf(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs {@code java} with this JVM's options, then {@code launch}, then the arguments. */
    public Result start(List<String> launch, String... arguments) {
        List<String> command = new ArrayList<>(wrapper);
        command.add(home.resolve("bin/java").toString());
        command.addAll(options);
        command.addAll(launch);
        command.addAll(List.of(arguments));
        try {
            Path out = Files.createTempFile(folder, "out", ".txt");
            Path err = Files.createTempFile(folder, "err", ".txt");
            Process child = process.command(command).redirectOutput(out.toFile()).redirectError(err.toFile()).start();
            child.getOutputStream().close();
            if (!child.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                child.descendants().forEach(ProcessHandle::destroyForcibly);
                child.destroyForcibly();
                throw new AssertionError("the child JVM hangs: " + command + "\n" + read(out) + read(err));
            }
            listener.accept(read(out) + read(err));
            return new Result(child.exitValue(), read(out), read(err));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }
}
