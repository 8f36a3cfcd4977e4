package workloads;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.util.Arrays;
import java.util.Random;

/** What every workload shares: its size class, its timer and its checks. A wrong result throws. */
final class Workload {
    /** A time, and the OpenCL device that gave it. */
    static final class Result {
        final double milliseconds;
        final OpenCLDevice device;

        Result(Kernel kernel, double milliseconds) {
            Device target = kernel.getTargetDevice();
            if (!(target instanceof OpenCLDevice)) {
                throw new AssertionError("ran on " + target.getShortDescription() + ", not on an OpenCL device");
            }
            this.milliseconds = milliseconds;
            this.device = (OpenCLDevice) target;
        }
    }

    private final boolean large;
    private final boolean exact;

    /**
     * @param large whether to use the sizes that keep a GPU busy
     * @param exact whether arithmetic must give Java's bits rather than come close
     */
    Workload(boolean large, boolean exact) {
        this.large = large;
        this.exact = exact;
    }

    int size(int onCpu, int onGpu) {
        return large ? onGpu : onCpu;
    }

    boolean isExact() {
        return exact;
    }

    /** Checks a value that only exactly specified operations went into; the tolerance is for inexact contenders. */
    void same(float got, float want, double tolerance) {
        near(got, want, exact ? 0 : tolerance);
    }

    static void near(double got, double want, double tolerance) {
        if (!(Math.abs(got - want) <= tolerance)) {
            throw new AssertionError("got " + got + " where Java gives " + want);
        }
    }

    static float[] random(int length, long seed) {
        Random random = new Random(seed);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat();
        }
        return values;
    }

    static double median(int repeats, Runnable work) {
        return median(repeats, () -> {}, work);
    }

    /** The median milliseconds of {@code work} after a warm-up, with {@code untimed} run before each repeat. */
    static double median(int repeats, Runnable untimed, Runnable work) {
        for (int i = 0; i < Math.max(2, repeats / 4); i++) {
            work.run();
        }
        double[] times = new double[repeats];
        for (int i = 0; i < repeats; i++) {
            untimed.run();
            long start = System.nanoTime();
            work.run();
            times[i] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(times);
        return times[repeats / 2];
    }
}
