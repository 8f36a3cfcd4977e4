package survey;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Sums over a shared dimension, in several types and layouts. */
final class Products {
    private Products() {}

    static Launch matmulDouble(Data data) {
        int n = data.size(301, 1501);
        double[] a = data.doubles(n * n);
        double[] b = data.doubles(n * n);
        double[] c = data.doubles(n * n);
        return new Launch(Range.create2D(n, n), new Kernel() {
            @Override
            public void run() {
                int row = getGlobalId(1);
                int column = getGlobalId(0);
                double sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[row * n + k] * b[k * n + column];
                }
                c[row * n + column] = sum;
            }
        });
    }

    /** The second operand is transposed, and the range is flat. */
    static Launch matmulBytes(Data data) {
        int n = data.size(360, 2000);
        byte[] a = data.bytes(n * n);
        byte[] b = data.bytes(n * n);
        int[] c = data.zeros(n * n);
        return new Launch(n * n, new Kernel() {
            @Override
            public void run() {
                int row = getGlobalId() / n;
                int column = getGlobalId() % n;
                int sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[row * n + k] * b[column * n + k];
                }
                c[getGlobalId()] = sum;
            }
        });
    }

    static Launch matmulInPlace(Data data) {
        int n = data.size(320, 1600);
        float[] a = data.floats(n * n);
        float[] b = data.floats(n * n);
        float[] c = data.floats(n * n);
        return new Launch(Range.create2D(n, n), new Kernel() {
            @Override
            public void run() {
                int row = getGlobalId(1);
                int column = getGlobalId(0);
                for (int k = 0; k < n; k++) {
                    c[row * n + column] += a[row * n + k] * b[k * n + column];
                }
            }
        });
    }

    static Launch matrixVector(Data data) {
        int n = data.size(2500, 8200);
        float[] matrix = data.floats(n * n);
        float[] x = data.floats(n);
        float[] y = data.floats(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += matrix[getGlobalId() * n + k] * x[k];
                }
                y[getGlobalId()] = sum;
            }
        });
    }

    /** A 3 x 3 layer of a network, with a rectifier. */
    static Launch convolutionLayer(Data data) {
        int side = data.size(32, 112);
        int channels = data.size(32, 128);
        int padded = side + 2;
        float[] in = data.floats(channels * padded * padded);
        float[] weights = data.floats(channels * channels * 9);
        float[] out = data.floats(channels * side * side);
        return new Launch(Range.create3D(side, side, channels), new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                int filter = getGlobalId(2);
                float sum = -channels;
                for (int c = 0; c < channels; c++) {
                    for (int dy = 0; dy < 3; dy++) {
                        for (int dx = 0; dx < 3; dx++) {
                            sum += in[(c * padded + y + dy) * padded + x + dx]
                                    * weights[((filter * channels + c) * 3 + dy) * 3 + dx];
                        }
                    }
                }
                out[(filter * side + y) * side + x] = max(sum, 0f);
            }
        });
    }
}
