package programs;

import dev.kernlift.FastMath;
import dev.kernlift.Half;
import dev.kernlift.Parallel;
import java.util.Arrays;

/** Matrix products whose sums may be taken in any order, as those of cuBLAS are. */
final class Products {
    private Products() {
    }

    @FastMath(reorder = true)
    static final class OfFloats implements Program {
        private final int n;
        private final float[] a;
        private final float[] b;
        private final float[] c;

        OfFloats(int n) {
            this.n = n;
            a = Program.floats(n * n, 1);
            b = Program.floats(n * n, 2);
            c = new float[n * n];
        }

        @Override
        public void run() {
            Parallel.forEach(n, n, (i, j) -> {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            });
        }

        @Override
        public int digest() {
            return Arrays.hashCode(c);
        }
    }

    @FastMath(reorder = true)
    static final class OfHalves implements Program {
        private final int n;
        private final short[] a;
        private final short[] b;
        private final float[] c;

        OfHalves(int n) {
            this.n = n;
            a = halves(Program.floats(n * n, 1));
            b = halves(Program.floats(n * n, 2));
            c = new float[n * n];
        }

        @Override
        public void run() {
            Parallel.forEach(n, n, (i, j) -> {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += Half.toFloat(a[i * n + k]) * Half.toFloat(b[k * n + j]);
                }
                c[i * n + j] = sum;
            });
        }

        /** It holds a sample of the elements against Java, since all four ways run the same tensor cores. */
        @Override
        public int digest() {
            for (int index = 0; index < c.length; index += n + 7) {
                double sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += Half.toFloat(a[index / n * n + k]) * Half.toFloat(b[k * n + index % n]);
                }
                if (!(Math.abs(c[index] - sum) < 1e-3 * sum)) {
                    throw new IllegalStateException("element " + index + " is " + c[index] + ", not " + sum);
                }
            }
            return Arrays.hashCode(c);
        }

        private static short[] halves(float[] values) {
            short[] halves = new short[values.length];
            for (int i = 0; i < values.length; i++) {
                halves[i] = Half.fromFloat(values[i]);
            }
            return halves;
        }
    }
}
