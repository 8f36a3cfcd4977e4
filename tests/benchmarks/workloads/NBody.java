package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.List;
import java.util.stream.IntStream;

/** The forces between all pairs of bodies. */
final class NBody extends Job {
    static final class Worker extends Kernel {
        final float[] position;
        final float[] force;
        final int n;

        Worker(int n) {
            this.n = n;
            position = Dice.floats(3 * n, 3);
            force = new float[3 * n];
        }

        @Override
        public void run() {
            int i = 3 * getGlobalId();
            float fx = 0;
            float fy = 0;
            float fz = 0;
            for (int j = 0; j < 3 * n; j += 3) {
                float dx = position[j] - position[i];
                float dy = position[j + 1] - position[i + 1];
                float dz = position[j + 2] - position[i + 2];
                float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
                float s = inverse * inverse * inverse;
                fx += s * dx;
                fy += s * dy;
                fz += s * dz;
            }
            force[i] = fx;
            force[i + 1] = fy;
            force[i + 2] = fz;
        }
    }

    private final Worker kernel;

    NBody(Size size) {
        kernel = new Worker(size.side(4096, 131072));
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(Range.create(kernel.n));
    }

    @Override
    void stream() {
        int n = kernel.n;
        float[] position = kernel.position;
        float[] force = kernel.force;
        IntStream.range(0, n).parallel().forEach(body -> {
            int i = 3 * body;
            float fx = 0;
            float fy = 0;
            float fz = 0;
            for (int j = 0; j < 3 * n; j += 3) {
                float dx = position[j] - position[i];
                float dy = position[j + 1] - position[i + 1];
                float dz = position[j + 2] - position[i + 2];
                float inverse = (float) (1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f));
                float s = inverse * inverse * inverse;
                fx += s * dx;
                fy += s * dy;
                fz += s * dz;
            }
            force[i] = fx;
            force[i + 1] = fy;
            force[i + 2] = fz;
        });
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("nbody.cl", device.in(kernel.position), device.out(kernel.force), kernel.n);
        return () -> device.launch(kernel.n / (device.isCpu() ? 16 : 2), device.isCpu() ? 16 : 128);
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.position);
    }

    @Override
    List<Object> outputs() {
        return List.of(kernel.force);
    }

    @Override
    void check(Accuracy accuracy) {
        IntStream.range(0, kernel.force.length).parallel().filter(component -> component % 1021 == 0)
                .forEach(component -> check(component - component % 3, component % 3));
    }

    private void check(int i, int axis) {
        float[] p = kernel.position;
        double sum = 0;
        double scale = 0;
        for (int j = 0; j < p.length; j += 3) {
            double dx = p[j] - p[i];
            double dy = p[j + 1] - p[i + 1];
            double dz = p[j + 2] - p[i + 2];
            double square = dx * dx + dy * dy + dz * dz + 0.01;
            double term = (p[j + axis] - p[i + axis]) / (square * Math.sqrt(square));
            sum += term;
            scale += Math.abs(term);
        }
        Accuracy.near(kernel.force[i + axis], sum, 1e-3 * scale);
    }
}
