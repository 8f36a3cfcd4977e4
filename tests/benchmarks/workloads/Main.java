package workloads;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Measures one job in a JVM of its own, as the {@code bench.*} properties say. The kernels use only the Aparapi API, so
 * the same classes run on either jar. Prints {@code result}, the milliseconds, the bytes of the job's arrays, the peak
 * bytes of the process, and the device's type and name, with tabs between them.
 */
public final class Main {
    /** The name of the device that is none. */
    static final String JAVA = "Java";

    private static final int LEAST_WARM_UPS = 2;
    private static final int LEAST_REPEATS = 3;
    /** Lambdas rather than constructor references, so that the first launch finds no class of its job loaded. */
    private static final Map<String, Function<Size, Job>> JOBS = new HashMap<>();

    static {
        JOBS.put("launch", size -> new Saxpy(size.count(1024, 1024)));
        JOBS.put("saxpy", size -> new Saxpy(size.count(1 << 23, 1 << 26)));
        JOBS.put("new-kernel", size -> Matmul.anewEachTime(size));
        JOBS.put("matmul", size -> Matmul.square(size));
        JOBS.put("black-scholes", size -> new BlackScholes(size));
        JOBS.put("mandelbrot", size -> new Mandelbrot(size));
        JOBS.put("nbody", size -> new NBody(size));
        JOBS.put("heat", size -> new Heat(size));
        JOBS.put("histogram", size -> new Histogram(size));
        JOBS.put("gather", size -> new Gather(size));
        JOBS.put("sparse", size -> new SparseProduct(size));
        JOBS.put("lambda-launch", JOBS.get("launch"));
        JOBS.put("lambda-matmul", JOBS.get("matmul"));
        JOBS.put("lambda-sum", size -> new Sum(size));
    }

    private Main() {}

    public static void main(String[] args) throws IOException {
        Size size = new Size(Boolean.getBoolean("bench.large"), Double.parseDouble(System.getProperty("bench.scale")));
        Accuracy accuracy = Boolean.getBoolean("bench.exact") ? Accuracy.EXACT : Accuracy.CLOSE;
        int repeats = Integer.getInteger("bench.repeats");
        Function<Size, Job> maker = JOBS.get(System.getProperty("bench.job"));

        long start = System.nanoTime();
        Job job = maker.apply(size);
        Engine engine = engine(job, accuracy);
        engine.run();
        double milliseconds = repeats == 0 ? since(start) : median(job, engine, repeats);
        String[] device = engine.finish();
        long peak = peakBytes();

        job.check(accuracy);
        long bytes = Stream.concat(job.inputs().stream(), job.outputs().stream())
                .mapToLong(array -> 4L * Array.getLength(array)).sum();
        System.out.println("result\t" + milliseconds + "\t" + bytes + "\t" + peak + "\t" + String.join("\t", device));
        // Aparapi leaves threads behind.
        System.exit(0);
    }

    private static Engine engine(Job job, Accuracy accuracy) {
        String name = System.getProperty("bench.engine");
        boolean resident = Boolean.getBoolean("bench.resident");
        if ("kernel".equals(name)) {
            return System.getProperty("bench.job").startsWith("lambda-")
                    ? new LambdaEngine(job, resident) : new KernelEngine(job, resident);
        }
        if ("stream".equals(name)) {
            return new StreamEngine(job);
        }
        Path folder = Path.of(System.getProperty("bench.byHand"));
        HandDevice device = new HandDevice(folder, System.getProperty("bench.device"), accuracy);
        Runnable launches = "clblast".equals(name) ? ((Matmul) job).withClBlast(device) : job.byHand(device);
        return new HandEngine(job, device, launches, resident);
    }

    /** For an engine that has run once. The warm-up and the repeats each end early after {@code bench.limit} ms. */
    private static double median(Job job, Engine engine, int repeats) {
        int limit = Integer.getInteger("bench.limit", Integer.MAX_VALUE);
        long began = System.nanoTime();
        for (int done = 1; done < LEAST_WARM_UPS || done < repeats / 4 && since(began) < limit; done++) {
            engine.run();
        }
        double[] times = new double[repeats];
        int count = 0;
        began = System.nanoTime();
        while (count < repeats && (count < LEAST_REPEATS || since(began) < limit)) {
            job.reset();
            engine.refresh();
            long start = System.nanoTime();
            engine.run();
            times[count++] = since(start);
        }
        Arrays.sort(times, 0, count);
        return times[count / 2];
    }

    private static double since(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e6;
    }

    /** The most memory that has been resident; 0 where the system does not say. */
    private static long peakBytes() throws IOException {
        Path status = Path.of("/proc/self/status");
        if (!Files.isReadable(status)) {
            return 0;
        }
        return Files.readAllLines(status).stream().filter(line -> line.startsWith("VmHWM:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", ""))).sum();
    }
}
