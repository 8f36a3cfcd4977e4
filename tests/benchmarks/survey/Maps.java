package survey;

import com.aparapi.Kernel;

/** Each item works on elements of its own. */
final class Maps {
    private Maps() {}

    static Launch greyBytes(Data data) {
        int n = data.size(2_000_000, 64_000_000);
        byte[] colours = data.bytes(3 * n);
        byte[] grey = data.bytes(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int at = 3 * getGlobalId();
                grey[getGlobalId()] = (byte) (0.299f * (colours[at] & 255) + 0.587f * (colours[at + 1] & 255)
                        + 0.114f * (colours[at + 2] & 255));
            }
        });
    }

    static Launch threshold(Data data) {
        int n = data.size(4_000_001, 128_000_001);
        byte[] in = data.bytes(n);
        byte[] out = data.bytes(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                if ((in[getGlobalId()] & 255) > 99) {
                    out[getGlobalId()] = 1;
                } else {
                    out[getGlobalId()] = 0;
                }
            }
        });
    }

    static Launch addInPlace(Data data) {
        int n = data.size(3_000_001, 50_000_001);
        double[] x = data.doubles(n);
        double[] y = data.doubles(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                y[getGlobalId()] += 0.001 * x[getGlobalId()];
            }
        });
    }

    static Launch complexProduct(Data data) {
        int n = data.size(500_000, 16_000_000);
        float[] a = data.floats(2 * n);
        float[] b = data.floats(2 * n);
        float[] c = data.floats(2 * n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int at = 2 * getGlobalId();
                c[at] = a[at] * b[at] - a[at + 1] * b[at + 1];
                c[at + 1] = a[at] * b[at + 1] + a[at + 1] * b[at];
            }
        });
    }

    /** Each has a place and a speed in two dimensions. */
    static Launch particles(Data data) {
        float[] state = data.floats(4 * data.size(300_000, 16_000_000));
        return new Launch(state.length / 4, new Kernel() {
            @Override
            public void run() {
                int at = 4 * getGlobalId();
                state[at + 2] -= 0.01f * state[at];
                state[at + 3] -= 0.01f * state[at + 1];
                state[at] += 0.01f * state[at + 2];
                state[at + 1] += 0.01f * state[at + 3];
            }
        });
    }

    static Launch greatCircle(Data data) {
        int n = data.size(200_000, 16_000_000);
        double[] latitudes = data.doubles(n);
        double[] longitudes = data.doubles(n);
        double[] distances = data.doubles(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                double north = sin(latitudes[i] / 2);
                double east = sin(longitudes[i] / 2);
                distances[i] = asin(sqrt(north * north + cos(latitudes[i]) * east * east));
            }
        }).inexact();
    }

    static Launch gamma(Data data) {
        int n = data.size(500_000, 32_000_000);
        float[] in = data.floats(n);
        int[] out = data.zeros(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                out[getGlobalId()] = (int) (255 * pow(in[getGlobalId()], 0.45f));
            }
        }).inexact();
    }
}
