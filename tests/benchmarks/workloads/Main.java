package workloads;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Runs one workload in a JVM of its own. The package uses only the Aparapi API, so the same classes run on either jar.
 * Arguments: {@code NAME small|large exact|close}. Prints {@code result}, the milliseconds, the device's type and its
 * name, with tabs between them.
 */
public final class Main {
    private static final Map<String, Function<Workload, Workload.Result>> ALL = new LinkedHashMap<>();

    static {
        ALL.put("first-launch", w -> Saxpy.firstLaunch(w));
        ALL.put("launch", w -> Saxpy.measure(w, 1024, 4001, false));
        ALL.put("launch-resident", w -> Saxpy.measure(w, 1024, 4001, true));
        ALL.put("new-kernel-per-call", w -> Matmul.newKernelPerCall(w));
        ALL.put("matmul", w -> Matmul.square(w, false));
        ALL.put("matmul-resident", w -> Matmul.square(w, true));
        ALL.put("saxpy", w -> Saxpy.measure(w, w.size(1 << 23, 1 << 26), 5, false));
        ALL.put("saxpy-resident", w -> Saxpy.measure(w, w.size(1 << 23, 1 << 26), 21, true));
        ALL.put("black-scholes", w -> BlackScholes.measure(w));
        ALL.put("mandelbrot", w -> Mandelbrot.measure(w));
        ALL.put("nbody", w -> NBody.measure(w));
        ALL.put("heat", w -> Heat.measure(w));
        ALL.put("histogram", w -> Histogram.measure(w));
        ALL.put("gather-resident", w -> Gather.measure(w));
        ALL.put("sparse-resident", w -> SparseProduct.measure(w));
    }

    private Main() {}

    /** The table holds lambdas rather than method references, so this loads no kernel class. */
    public static Set<String> names() {
        return ALL.keySet();
    }

    public static void main(String[] args) {
        Workload.Result result = ALL.get(args[0]).apply(new Workload(args[1].equals("large"), args[2].equals("exact")));
        System.out.println(String.join("\t", "result", Double.toString(result.milliseconds),
                result.device.getType().name(), result.device.getName().trim()));
        // Aparapi leaves threads behind.
        System.exit(0);
    }
}
