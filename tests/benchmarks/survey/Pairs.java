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

    /** Items race, since each moves its body while others read it. The step is too short for that to show. */
    static Launch nbodyInterleaved(Data data) {
        int n = data.size(2048, 32_768);
        float[] places = data.floats(3 * n);
        float[] speeds = data.floats(3 * n);
        float step = 1e-7f;
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int own = 3 * getGlobalId();
                int end = 3 * getGlobalSize();
                float x = places[own];
                float y = places[own + 1];
                float z = places[own + 2];
                float pullX = 0;
                float pullY = 0;
                float pullZ = 0;
                for (int other = 0; other < end; other += 3) {
                    float dx = places[other] - x;
                    float dy = places[other + 1] - y;
                    float dz = places[other + 2] - z;
                    float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 1);
                    float pull = 5 * inverse * inverse * inverse;
                    pullX += pull * dx;
                    pullY += pull * dy;
                    pullZ += pull * dz;
                }
                places[own] = x + speeds[own] * step;
                places[own + 1] = y + speeds[own + 1] * step;
                places[own + 2] = z + speeds[own + 2] * step;
                speeds[own] += pullX * step;
                speeds[own + 1] += pullY * step;
                speeds[own + 2] += pullZ * step;
            }
        }).inexact();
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
