package dev.kernlift.large;

import dev.kernlift.fuzz.Javac;
import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.testing.ChildJvm;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Measures the translation of the generated path tracer at its usual size and at ten times that. No driver is used. */
public final class PathTracerBenchmark {
    private static final String ROW = "| %10s | %8s | %13s | %14s | %16s |%n";

    private PathTracerBenchmark() {}

    /** Runs in a JVM of its own, so that the peak of memory is one translation's. */
    public static final class Translation {
        private Translation() {}

        /** Prints the seconds by the clock and on processors, the peak in megabytes and the kilobytes of source. */
        public static void main(String[] args) throws IOException, ReflectiveOperationException {
            Renderer tracer = load(Path.of(args[0]));
            double used = processorSeconds();
            long start = System.nanoTime();
            String source = translate(tracer);
            double seconds = (System.nanoTime() - start) / 1e9;
            String peak = Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmHWM")).findFirst().orElseThrow();
            System.out.printf("%.2f %.2f %d %d", seconds, processorSeconds() - used,
                    Long.parseLong(peak.replaceAll("\\D", "")) / 1000, source.length() / 1000);
        }

        private static double processorSeconds() {
            return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
        }
    }

    public static void main(String[] args) throws IOException {
        Path work = Path.of(System.getProperty("tool.folder"));
        System.setProperty("test.jar", work.resolve("kernlift.jar").toString());
        System.out.printf(ROW, "Java lines", "Time (s)", "Processor (s)", "Whole JVM (MB)", "Annotated C (kB)");
        System.out.printf(ROW, "---:", "---:", "---:", "---:", "---:");
        for (int scale : List.of(1, 10)) {
            Path folder = work.resolve("times" + scale);
            long lines = compile(scale * PathTracerSource.USUAL_VARIANTS, folder);
            String[] figures =
                    new ChildJvm(folder).run(Translation.class, folder.toString()).successfulOut().split(" ");
            System.out.printf(ROW, lines, figures[0], figures[1], figures[2], figures[3]);
        }
    }

    /** Generates and compiles a path tracer, and gives the number of its lines. */
    static long compile(int variants, Path folder) throws IOException {
        Map<String, String> sources = PathTracerSource.generate(variants);
        String errors = Javac.compile(sources, folder);
        if (errors != null) {
            throw new AssertionError(errors);
        }
        return sources.values().stream().flatMap(String::lines).count();
    }

    static Renderer load(Path folder) throws IOException, ReflectiveOperationException {
        ClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, Renderer.class.getClassLoader());
        return (Renderer) loader.loadClass(PathTracerSource.MAIN_CLASS).getConstructor().newInstance();
    }

    /** All the way from the class files to OpenCL C for a typical GPU. */
    static String translate(Renderer tracer) {
        try (DeviceBinding binding = new DeviceBinding(tracer)) {
            String text = binding.explain(null, new Launch(new int[] {tracer.image().length / 3}, new int[] {1}));
            if (!text.contains("kernel void")) {
                throw new AssertionError("not translated: " + text);
            }
            return text;
        }
    }
}
