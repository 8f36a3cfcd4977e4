package survey;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.util.Arrays;

/** A kernel with its range. Unless it is {@link #copied}, its arrays stay on the device. */
final class Launch {
    static final String IN_JAVA = "Java";
    private static final int LEAST_RUNS = 3;
    private static final int MOST_RUNS = 201;
    private static final long PATIENCE_NANOS = 100_000_000;

    private final Range range;
    private final Kernel kernel;
    private boolean isCopied;
    private boolean isExact = true;
    private Runnable inJava;

    Launch(Range range, Kernel kernel) {
        this.range = range;
        this.kernel = kernel;
    }

    Launch(int items, Kernel kernel) {
        this(Range.create(items), kernel);
    }

    Launch copied() {
        isCopied = true;
        return this;
    }

    /** It calls a function whose last bits Java leaves open. */
    Launch inexact() {
        isExact = false;
        return this;
    }

    /** Gives the same job as plain loops, since in Java a kernel with barriers takes a thread for each member. */
    Launch inJava(Runnable loops) {
        inJava = loops;
        return this;
    }

    /** The device, the median milliseconds, whether the bits must be Java's, and the digest after one run. */
    String[] measure(Data data) {
        if (inJava != null && "java".equals(System.getProperty("kernlift.device"))) {
            inJava.run();
            return new String[] {IN_JAVA, "NaN", "true", Digest.of(data.arrays())};
        }
        kernel.setExplicit(!isCopied);
        if (!isCopied) {
            data.upload(kernel);
        }
        kernel.execute(range);
        if (!isCopied) {
            data.download(kernel);
        }
        String digest = Digest.of(data.arrays());
        double milliseconds = device().equals(IN_JAVA) ? Double.NaN : median();
        String[] report = {device(), Double.toString(milliseconds), Boolean.toString(isExact), digest};
        kernel.dispose();
        return report;
    }

    private String device() {
        Device target = kernel.getTargetDevice();
        return target instanceof OpenCLDevice ? ((OpenCLDevice) target).getName().trim() : IN_JAVA;
    }

    private double median() {
        double[] times = new double[MOST_RUNS];
        int count = 0;
        long began = System.nanoTime();
        while (count < LEAST_RUNS || count < MOST_RUNS && System.nanoTime() - began < PATIENCE_NANOS) {
            long start = System.nanoTime();
            kernel.execute(range);
            times[count++] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(times, 0, count);
        return times[count / 2];
    }
}
