package survey;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Prints how long everyday kernels take under Kernlift and under Aparapi, for those that are named or for all. Each
 * result is compared with that of the same kernel in Java. The exit status is 1 if Kernlift failed one.
 */
public final class Main {
    private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
    private static final Path FOLDER = Path.of(System.getProperty("tool.folder", "."));
    /** For one kernel, which then counts as failed. */
    private static final int LIMIT_SECONDS = 30;
    /** The best counts, since whatever else runs on a core can halve its speed for seconds. */
    private static final int ROUNDS_ON_CPU = 5;
    private static final String MARK = "result\t";
    private static final String[] CRASHED = {"", "NaN", "true", ""};

    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (Boolean.getBoolean("bench.child")) {
            measure(args);
        }
        List<String> names = new ArrayList<>();
        List<String> options = new ArrayList<>(List.of("-Dkernlift.fallback=none"));
        for (String word : args) {
            boolean isOption = word.startsWith("-D");
            (isOption ? options : names).add(isOption ? word : word.strip().toLowerCase(Locale.ROOT));
        }
        if (!Catalogue.KERNELS.keySet().containsAll(names)) {
            System.err.println("bench: the kernels are " + Catalogue.KERNELS.keySet());
            System.exit(2);
        }
        System.exit(compare(names.isEmpty() ? List.copyOf(Catalogue.KERNELS.keySet()) : names, options) ? 0 : 1);
    }

    private static void measure(String[] names) {
        String size = System.getProperty("bench.large");
        boolean large = size == null ? Catalogue.isOnGpu() : Boolean.parseBoolean(size);
        for (String name : names) {
            CompletableFuture<Void> watchdog = CompletableFuture.runAsync(() -> Runtime.getRuntime().halt(1),
                    CompletableFuture.delayedExecutor(LIMIT_SECONDS, TimeUnit.SECONDS));
            Data data = new Data(large);
            String[] report = Catalogue.KERNELS.get(name).apply(data).measure(data);
            System.out.println(MARK + String.join("\t", report) + "\t" + large);
            watchdog.cancel(false);
        }
        // Aparapi leaves threads behind.
        System.exit(0);
    }

    private static boolean compare(List<String> names, List<String> options) throws IOException, InterruptedException {
        Map<String, String[]> ours = run("Kernlift", "kernlift.jar", options, names);
        boolean large = ours.values().stream().anyMatch(report -> report != CRASHED && report[4].equals("true"));
        String size = "-Dbench.large=" + large;
        Map<String, String[]> java = run("Java", "kernlift.jar", List.of(size, "-Dkernlift.device=java"), names);
        Map<String, Double> times = new HashMap<>();
        Map<String, Double> peers = new HashMap<>();
        for (int round = 0; round < (large ? 1 : ROUNDS_ON_CPU); round++) {
            ours = round == 0 ? ours : run("Kernlift", "kernlift.jar", options, names);
            Map<String, String[]> theirs = run("Aparapi", "aparapi" + File.separator + "*", List.of(size), names);
            for (String name : names) {
                String[] report = ours.get(name);
                boolean isExact = Boolean.parseBoolean(report[2]) && !options.contains("-Dkernlift.fastMath=true");
                times.merge(name, timeOf(report, report[0], java.get(name), isExact), Math::min);
                peers.merge(name, timeOf(theirs.get(name), report[0], java.get(name), false), Math::min);
            }
        }
        System.out.println("| Milliseconds | Kernlift | Aparapi | Speed-up |\n|---|--:|--:|--:|");
        for (String name : names) {
            System.out.printf("| %s | %s | %s | %s |%n", name, text(times.get(name), "failed"),
                    text(peers.get(name), "failed"), text(peers.get(name) / times.get(name), "-"));
        }
        return times.values().stream().noneMatch(time -> time.isNaN());
    }

    /** NaN for a wrong result, or one from another device. */
    private static double timeOf(String[] report, String device, String[] java, boolean exactly) {
        boolean holds = report[0].equals(device) && Digest.agree(report[3], java[3], exactly);
        return holds ? Double.parseDouble(report[1]) : Double.NaN;
    }

    private static String text(double value, String otherwise) {
        return Double.isNaN(value) ? otherwise : String.format(Locale.ROOT, value < 1000 ? "%.3g" : "%.0f", value);
    }

    /** One JVM takes the kernels in turn. If it dies, another goes on behind the kernel that it died of. */
    private static Map<String, String[]> run(String title, String library, List<String> options, List<String> names)
            throws IOException, InterruptedException {
        Map<String, String[]> reports = new HashMap<>();
        for (int done = 0; done < names.size();) {
            Process jvm = start(library, options, names.subList(done, names.size()));
            try (BufferedReader lines = new BufferedReader(
                    new InputStreamReader(jvm.getInputStream(), StandardCharsets.UTF_8))) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    if (line.startsWith(MARK)) {
                        reports.put(names.get(done), line.substring(MARK.length()).split("\t"));
                        System.err.printf("[%d/%d] %s, %s%n", done + 1, names.size(), names.get(done++), title);
                    }
                }
            }
            jvm.waitFor();
            if (done < names.size()) {
                reports.put(names.get(done++), CRASHED);
            }
        }
        return reports;
    }

    private static Process start(String library, List<String> options, List<String> names) throws IOException {
        List<String> command = new ArrayList<>(List.of(JAVA_HOME.resolve("bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED", "-Dbench.child=true"));
        command.addAll(options);
        command.addAll(List.of("-cp", FOLDER.resolve("classes") + File.pathSeparator + FOLDER + File.separator
                + library, Main.class.getName()));
        command.addAll(names);
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        if (library.startsWith("aparapi")) {
            // It does not restore the signal handlers that PoCL replaces. The launcher finds the bare name too.
            String path = JAVA_HOME.resolve("lib/libjsig.so").toString();
            builder.environment().put("LD_PRELOAD", path.contains(" ") ? "libjsig.so" : path);
        }
        return builder.start();
    }
}
