package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** The forces between all pairs of bodies. */
final class NBody extends Kernel {
    final float[] position;
    final float[] force;
    final int n;

    NBody(int n) {
        this.n = n;
        position = Workload.random(3 * n, 3);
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

    static Workload.Result measure(Workload workload) {
        NBody kernel = new NBody(workload.size(4096, 131072));
        double time = Workload.median(5, () -> kernel.execute(Range.create(kernel.n)));
        for (int component = 0; component < kernel.force.length; component += 1021) {
            check(kernel, component - component % 3, component % 3);
        }
        return new Workload.Result(kernel, time);
    }

    private static void check(NBody kernel, int i, int axis) {
        float[] p = kernel.position;
        double sum = 0;
        double scale = 0;
        for (int j = 0; j < p.length; j += 3) {
            double dx = p[j] - p[i];
            double dy = p[j + 1] - p[i + 1];
            double dz = p[j + 2] - p[i + 2];
            double term = (p[j + axis] - p[i + axis]) * Math.pow(dx * dx + dy * dy + dz * dz + 0.01, -1.5);
            sum += term;
            scale += Math.abs(term);
        }
        Workload.near(kernel.force[i + axis], sum, 1e-3 * scale);
    }
}
