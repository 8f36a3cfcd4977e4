package survey;

import com.aparapi.Kernel;

/** Each item walks along a row of its own. */
final class Rows {
    private Rows() {}

    static Launch runningSum(Data data) {
        int rows = data.size(2000, 32_000);
        int length = data.size(1000, 1000);
        int[] in = data.ints(rows * length, 100);
        int[] out = data.zeros(rows * length);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                int sum = 0;
                for (int k = 0; k < length; k++) {
                    sum += in[getGlobalId() * length + k];
                    out[getGlobalId() * length + k] = sum;
                }
            }
        });
    }

    static Launch softmax(Data data) {
        int rows = data.size(1000, 32_000);
        int length = data.size(1000, 1000);
        float[] in = data.floats(rows * length);
        float[] out = data.floats(rows * length);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                int first = getGlobalId() * length;
                float most = in[first];
                for (int k = 1; k < length; k++) {
                    most = max(most, in[first + k]);
                }
                float sum = 0;
                for (int k = 0; k < length; k++) {
                    out[first + k] = exp(in[first + k] - most);
                    sum += out[first + k];
                }
                for (int k = 0; k < length; k++) {
                    out[first + k] /= sum;
                }
            }
        }).inexact();
    }

    static Launch normaliseShortRows(Data data) {
        int rows = data.size(100_000, 2_000_000);
        int length = data.size(13, 13);
        float[] values = data.floats(rows * length);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                int first = getGlobalId() * length;
                float sum = 0;
                for (int k = 0; k < length; k++) {
                    sum += values[first + k];
                }
                for (int k = 0; k < length; k++) {
                    values[first + k] /= sum;
                }
            }
        });
    }

    static Launch smoothing(Data data) {
        int rows = data.size(2000, 32_000);
        int length = data.size(999, 999);
        float[] in = data.floats(rows * length);
        float[] out = data.floats(rows * length);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                float level = 0;
                for (int at = getGlobalId() * length; at < (getGlobalId() + 1) * length; at++) {
                    level = 0.9f * level + 0.1f * in[at];
                    out[at] = level;
                }
            }
        });
    }

    /** A sweep forwards, and one back. */
    static Launch tridiagonal(Data data) {
        int rows = data.size(4000, 64_000);
        int length = data.size(200, 200);
        float[] right = data.floats(rows * length);
        float[] factors = data.floats(rows * length);
        float[] solution = data.floats(rows * length);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                int first = getGlobalId() * length;
                factors[first] = 0.25f;
                solution[first] = right[first] / 4;
                for (int k = 1; k < length; k++) {
                    factors[first + k] = 1 / (4 - factors[first + k - 1]);
                    solution[first + k] = (right[first + k] - solution[first + k - 1]) * factors[first + k];
                }
                for (int k = length - 2; k >= 0; k--) {
                    solution[first + k] -= factors[first + k] * solution[first + k + 1];
                }
            }
        });
    }

    static Launch countSpaces(Data data) {
        int rows = data.size(8000, 100_000);
        int length = data.size(1000, 1000);
        byte[] text = data.bytes(rows * length);
        int[] counts = data.zeros(rows);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                int count = 0;
                for (int k = 0; k < length; k++) {
                    if (text[getGlobalId() * length + k] == ' ') {
                        count++;
                    }
                }
                counts[getGlobalId()] = count;
            }
        });
    }

    static Launch checksums(Data data) {
        int rows = data.size(4000, 100_000);
        int length = data.size(1000, 1000);
        byte[] text = data.bytes(rows * length);
        int[] table = data.ints(256, Integer.MAX_VALUE);
        int[] sums = data.zeros(rows);
        return new Launch(rows, new Kernel() {
            @Override
            public void run() {
                int sum = -1;
                for (int k = 0; k < length; k++) {
                    sum = table[(sum ^ text[getGlobalId() * length + k]) & 255] ^ sum >>> 8;
                }
                sums[getGlobalId()] = sum;
            }
        });
    }
}
