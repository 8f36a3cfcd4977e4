package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** A loop whose length differs from one work item to the next. */
final class Mandelbrot extends Kernel {
    final int[] steps;
    final int side;

    Mandelbrot(int side) {
        this.side = side;
        steps = new int[side * side];
    }

    int escape(float cx, float cy) {
        float x = 0;
        float y = 0;
        int n = 0;
        while (n < 1000 && x * x + y * y < 4f) {
            float t = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = t;
            n++;
        }
        return n;
    }

    int pixel(int i) {
        return escape(3f * (i % side) / side - 2f, 3f * (i / side) / side - 1.5f);
    }

    @Override
    public void run() {
        int i = getGlobalId();
        steps[i] = pixel(i);
    }

    static Workload.Result measure(Workload workload) {
        Mandelbrot kernel = new Mandelbrot(workload.size(512, 4096));
        double time = Workload.median(5, () -> kernel.execute(Range.create(kernel.steps.length)));
        int sampled = 0;
        int differing = 0;
        for (int i = 0; i < kernel.steps.length; i += 101) {
            sampled++;
            differing += kernel.steps[i] == kernel.pixel(i) ? 0 : 1;
        }
        if (differing > (workload.isExact() ? 0 : sampled / 50)) {
            throw new AssertionError(differing + " of " + sampled + " pixels differ from Java's");
        }
        return new Workload.Result(kernel, time);
    }
}
