package survey;

import com.aparapi.Kernel;

/** Each item meets all of some others. */
final class Pairs {
    private Pairs() {}

    static Launch lennardJones(Data data) {
        int n = data.size(3001, 50_001);
        float[] xyz = data.floats(3 * n);
        float[] energy = data.floats(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                float sum = 0;
                for (int j = 0; j < n; j++) {
                    float dx = xyz[3 * j] - xyz[3 * i];
                    float dy = xyz[3 * j + 1] - xyz[3 * i + 1];
                    float dz = xyz[3 * j + 2] - xyz[3 * i + 2];
                    float square = dx * dx + dy * dy + dz * dz;
                    if (j != i && square < 0.01f) {
                        float inverse = 0.001f / (square + 0.001f);
                        float sixth = inverse * inverse * inverse;
                        sum += sixth * (sixth - 1);
                    }
                }
                energy[i] = sum;
            }
        });
    }

    static Launch gravityDouble(Data data) {
        int n = data.size(2000, 40_000);
        double[] bodies = data.doubles(4 * n);
        double[] forces = data.doubles(3 * n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                double x = 0;
                double y = 0;
                double z = 0;
                for (int j = 0; j < n; j++) {
                    double dx = bodies[4 * j] - bodies[4 * i];
                    double dy = bodies[4 * j + 1] - bodies[4 * i + 1];
                    double dz = bodies[4 * j + 2] - bodies[4 * i + 2];
                    double square = dx * dx + dy * dy + dz * dz + 0.01;
                    double pull = bodies[4 * j + 3] / (square * sqrt(square));
                    x += pull * dx;
                    y += pull * dy;
                    z += pull * dz;
                }
                forces[3 * i] = x;
                forces[3 * i + 1] = y;
                forces[3 * i + 2] = z;
            }
        });
    }

    static Launch potentialInPlace(Data data) {
        int n = data.size(3000, 50_000);
        float[] x = data.floats(n);
        float[] y = data.floats(n);
        float[] potential = data.floats(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                potential[i] = 0;
                for (int j = 0; j < n; j++) {
                    if (j != i) {
                        potential[i] += 1 / (abs(x[j] - x[i]) + abs(y[j] - y[i]) + 0.01f);
                    }
                }
            }
        });
    }

    static Launch kMeans(Data data) {
        int n = data.size(30_000, 2_000_000);
        int features = data.size(12, 12);
        int clusters = data.size(40, 100);
        float[] points = data.floats(n * features);
        float[] centres = data.floats(clusters * features);
        int[] nearest = data.zeros(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                float least = Float.MAX_VALUE;
                int best = 0;
                for (int c = 0; c < clusters; c++) {
                    float distance = 0;
                    for (int f = 0; f < features; f++) {
                        float d = points[i * features + f] - centres[c * features + f];
                        distance += d * d;
                    }
                    if (distance < least) {
                        least = distance;
                        best = c;
                    }
                }
                nearest[i] = best;
            }
        });
    }

    static Launch rankSort(Data data) {
        int n = data.size(5000, 100_000);
        long[] keys = data.longs(n);
        int[] ranks = data.zeros(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                int rank = 0;
                for (int j = 0; j < n; j++) {
                    if (keys[j] < keys[i]) {
                        rank++;
                    }
                }
                ranks[i] = rank;
            }
        });
    }

    static Launch gaussianDensity(Data data) {
        int n = data.size(2000, 40_000);
        double[] samples = data.doubles(n);
        double[] density = data.doubles(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                double sum = 0;
                for (int j = 0; j < n; j++) {
                    double d = samples[j] - samples[getGlobalId()];
                    sum += exp(-50 * d * d);
                }
                density[getGlobalId()] = sum / n;
            }
        }).inexact();
    }
}
