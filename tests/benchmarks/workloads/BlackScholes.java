package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.List;
import java.util.stream.IntStream;

/** Option prices: transcendental functions and a branch for each element. */
final class BlackScholes extends Job {
    static final class Worker extends Kernel {
        final float[] spot;
        final float[] call;

        Worker(int length) {
            spot = Dice.floats(length, 4);
            call = new float[length];
        }

        float normal(float d) {
            float t = 1f / (1f + 0.2316419f * abs(d));
            float tail = 0.3989423f * exp(-0.5f * d * d) * t
                    * (0.3193815f + t * (-0.3565638f + t * (1.781478f + t * (-1.821256f + t * 1.330274f))));
            return d > 0 ? 1f - tail : tail;
        }

        float price(float s) {
            float d = (log(s / 1.5f) + 0.065f) / 0.3f;
            return s * normal(d) - 1.5f * exp(-0.02f) * normal(d - 0.3f);
        }

        @Override
        public void run() {
            int i = getGlobalId();
            call[i] = price(1f + spot[i]);
        }
    }

    private final Worker kernel;

    BlackScholes(Size size) {
        kernel = new Worker(size.count(1 << 21, 1 << 25));
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(Range.create(kernel.call.length));
    }

    @Override
    void stream() {
        Worker w = kernel;
        IntStream.range(0, w.call.length).parallel().forEach(i -> w.call[i] = w.price(1f + w.spot[i]));
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("black_scholes.cl", device.in(kernel.spot), device.out(kernel.call));
        return () -> device.launch(kernel.call.length / (device.isCpu() ? 16 : 1), device.isCpu() ? 16 : 256);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.spot);
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.call);
    }

    @Override
    void check(Accuracy accuracy) {
        for (int i = 0; i < kernel.call.length; i += 997) {
            Accuracy.near(kernel.call[i], kernel.price(1f + kernel.spot[i]), 1e-4);
        }
    }
}
