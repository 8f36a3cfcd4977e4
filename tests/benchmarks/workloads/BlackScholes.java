package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Option prices: transcendental functions and a branch for each element. */
final class BlackScholes extends Kernel {
    final float[] spot;
    final float[] call;

    BlackScholes(int length) {
        spot = Workload.random(length, 4);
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

    static Workload.Result measure(Workload workload) {
        BlackScholes kernel = new BlackScholes(workload.size(1 << 21, 1 << 25));
        double time = Workload.median(5, () -> kernel.execute(Range.create(kernel.call.length)));
        for (int i = 0; i < kernel.call.length; i += 997) {
            Workload.near(kernel.call[i], kernel.price(1f + kernel.spot[i]), 1e-4);
        }
        return new Workload.Result(kernel, time);
    }
}
