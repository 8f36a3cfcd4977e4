package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.List;
import java.util.stream.IntStream;

/** A loop whose length differs from one work item to the next. */
final class Mandelbrot extends Job {
    static final class Worker extends Kernel {
        final int[] steps;
        final int side;

        Worker(int side) {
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
    }

    private final Worker kernel;

    Mandelbrot(Size size) {
        kernel = new Worker(size.side(512, 4096));
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(Range.create(kernel.steps.length));
    }

    @Override
    void stream() {
        Worker w = kernel;
        IntStream.range(0, w.steps.length).parallel().forEach(i -> w.steps[i] = w.pixel(i));
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("mandelbrot.cl", device.out(kernel.steps), kernel.side);
        return () -> device.launch(kernel.steps.length / (device.isCpu() ? 16 : 1), device.isCpu() ? 16 : 256);
    }

    @Override
    List<Object> inputs() {
        return List.of();
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.steps);
    }

    @Override
    void check(Accuracy accuracy) {
        int sampled = 0;
        int differing = 0;
        for (int i = 0; i < kernel.steps.length; i += 101) {
            sampled++;
            differing += kernel.steps[i] == kernel.pixel(i) ? 0 : 1;
        }
        if (differing > (accuracy == Accuracy.EXACT ? 0 : sampled / 50)) {
            throw new AssertionError(differing + " of " + sampled + " pixels differ from Java's");
        }
    }
}
