package fallback;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Prints how long Kernlift's thread pool takes beside a parallel stream, for the pairs that are named or for all. Each
 * has JVMs of its own, since a stream slows down once the JVM has seen it with other lambdas.
 */
public final class Main {
    private static final int JVMS = 3;
    private static final int SMALL = 1 << 10;
    private static final int MEDIUM = 1 << 19;
    private static final int LARGE = 1 << 24;
    private static final Map<String, Supplier<Pair>> PAIRS = new LinkedHashMap<>();

    static {
        PAIRS.put("saxpy-small", () -> Kernels.saxpy(SMALL));
        PAIRS.put("saxpy-medium", () -> Kernels.saxpy(MEDIUM));
        PAIRS.put("saxpy", () -> Kernels.saxpy(LARGE));
        PAIRS.put("gather", () -> Kernels.gather(LARGE));
        PAIRS.put("gather-many-fields", () -> Kernels.gatherAmongManyFields(LARGE));
        PAIRS.put("scatter", () -> Kernels.scatter(LARGE / 4));
        PAIRS.put("image", () -> Kernels.image(2160, 3840));
        PAIRS.put("volume", () -> Kernels.volume(200, false));
        PAIRS.put("volume-by-lines", () -> Kernels.volume(200, true));
        PAIRS.put("triangle", () -> Kernels.triangle(5000));
        PAIRS.put("scratch-field", () -> Kernels.scratchField(LARGE / 4));
        PAIRS.put("id-from-group", () -> Kernels.idFromGroup(LARGE / 4));
        PAIRS.put("slot-by-local-id", () -> Kernels.slotByLocalId(LARGE / 4));
        PAIRS.put("branch-on-local-id", () -> Kernels.branchOnLocalId(LARGE / 4));
        PAIRS.put("leaders", () -> Kernels.leaders(LARGE / 4));
        PAIRS.put("lambda-saxpy-small", () -> Lambdas.saxpy(SMALL, 0));
        PAIRS.put("lambda-saxpy-medium", () -> Lambdas.saxpy(MEDIUM, 0));
        PAIRS.put("lambda-saxpy-deep-stack", () -> Lambdas.saxpy(MEDIUM, 100));
        PAIRS.put("lambda-gather", () -> Lambdas.gather(LARGE));
        PAIRS.put("lambda-transpose", () -> Lambdas.transpose(2000));
        PAIRS.put("sum-long", () -> Lambdas.sumLong(LARGE));
        PAIRS.put("sum-double-medium", () -> Lambdas.sumDouble(MEDIUM));
        PAIRS.put("sum-double", () -> Lambdas.sumDouble(LARGE));
        PAIRS.put("max-double", () -> Lambdas.maxDouble(LARGE));
        PAIRS.put("reduce-long-medium", () -> Lambdas.reduceLong(MEDIUM));
        PAIRS.put("reduce-long", () -> Lambdas.reduceLong(LARGE));
        PAIRS.put("reduce-double", () -> Lambdas.reduceDouble(LARGE));
    }

    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (Boolean.getBoolean("bench.child")) {
            double[] times = PAIRS.get(args[0]).get().measure();
            System.out.print(times[0] + " " + times[1]);
            return;
        }
        List<String> names = args.length > 0 ? List.of(args) : List.copyOf(PAIRS.keySet());
        if (!PAIRS.keySet().containsAll(names)) {
            System.err.println("bench: the pairs are " + PAIRS.keySet());
            System.exit(2);
        }
        System.out.println("| Pair | Kernlift (ms) | Stream (ms) | Ratio | Least and most |");
        System.out.println("|---|--:|--:|--:|--:|");
        for (String name : names) {
            List<double[]> runs = new ArrayList<>();
            while (runs.size() < JVMS) {
                runs.add(inNewJvm(name));
            }
            runs.sort(Comparator.comparingDouble(Main::ratio));
            double[] middle = runs.get(JVMS / 2);
            System.out.printf(Locale.ROOT, "| %s | %.3g | %.3g | %.2f | %.2f to %.2f |%n", name, middle[0], middle[1],
                    ratio(middle), ratio(runs.get(0)), ratio(runs.get(JVMS - 1)));
        }
    }

    private static double ratio(double[] times) {
        return times[0] / times[1];
    }

    private static double[] inNewJvm(String name) throws IOException, InterruptedException {
        Process jvm = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dkernlift.device=java", "-Dbench.child=true", "-cp", System.getProperty("java.class.path"),
                Main.class.getName(), name).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (jvm.waitFor() != 0) {
            throw new IOException(name + " failed: " + output);
        }
        return Arrays.stream(output.split(" ")).mapToDouble(Double::parseDouble).toArray();
    }
}
