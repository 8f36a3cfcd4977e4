package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Next to no arithmetic: small, it times a launch; large, the copies or the memory. */
final class Saxpy extends Kernel {
    final float[] x;
    final float[] y;
    final float[] out;

    Saxpy(int length) {
        x = Workload.random(length, 1);
        y = Workload.random(length, 2);
        out = new float[length];
    }

    @Override
    public void run() {
        int i = getGlobalId();
        out[i] = 2f * x[i] + y[i];
    }

    /** Meaningful only as the first thing that a JVM does. */
    static Workload.Result firstLaunch(Workload workload) {
        long start = System.nanoTime();
        Saxpy kernel = new Saxpy(1024);
        kernel.execute(Range.create(1024));
        double time = (System.nanoTime() - start) / 1e6;
        check(workload, kernel);
        return new Workload.Result(kernel, time);
    }

    static Workload.Result measure(Workload workload, int length, int repeats, boolean resident) {
        Saxpy kernel = new Saxpy(length);
        Range range = Range.create(length);
        if (resident) {
            kernel.setExplicit(true);
            kernel.put(kernel.x).put(kernel.y);
        }
        double time = Workload.median(repeats, () -> kernel.execute(range));
        if (resident) {
            kernel.get(kernel.out);
        }
        check(workload, kernel);
        return new Workload.Result(kernel, time);
    }

    private static void check(Workload workload, Saxpy kernel) {
        for (int i = 0; i < kernel.out.length; i++) {
            workload.same(kernel.out[i], 2f * kernel.x[i] + kernel.y[i], 1e-6);
        }
    }
}
