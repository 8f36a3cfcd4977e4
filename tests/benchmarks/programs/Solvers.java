package programs;

import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Programs that solve linear systems. */
final class Solvers {
    private Solvers() {
    }

    /** A random matrix that needs no pivoting. */
    static float[] dominant(int n) {
        float[] matrix = Program.floats(n * n, 1);
        for (int i = 0; i < n; i++) {
            matrix[i * n + i] += n;
        }
        return matrix;
    }

    /** The sparse matrix of a cube's seven-point stencil, and a right-hand side. */
    static final class Cube {
        final int[] starts;
        final int[] columns;
        final double[] values;
        final double[] b;

        Cube(int side) {
            int n = side * side * side;
            starts = new int[n + 1];
            columns = new int[7 * n];
            values = new double[7 * n];
            int[] offsets = {-side * side, -side, -1, 0, 1, side, side * side};
            for (int row = 0; row < n; row++) {
                starts[row + 1] = starts[row];
                for (int offset : offsets) {
                    if (row + offset >= 0 && row + offset < n) {
                        columns[starts[row + 1]] = row + offset;
                        values[starts[row + 1]++] = offset == 0 ? 6 : -1;
                    }
                }
            }
            b = new SplittableRandom(1).doubles(n).toArray();
        }
    }

    /** An LU decomposition, whose launches all have different sizes. */
    static final class Elimination implements Program {
        private final int n;
        private final float[] start;
        private final float[] a;

        Elimination(int n) {
            this.n = n;
            start = dominant(n);
            a = new float[n * n];
        }

        @Override
        public void run() {
            Parallel.forEach(n * n, i -> a[i] = start[i]);
            for (int step = 0; step < n - 1; step++) {
                int k = step;
                int rest = n - k - 1;
                Parallel.forEach(rest, i -> a[(k + 1 + i) * n + k] /= a[k * n + k]);
                Parallel.forEach(rest, rest, (i, j) ->
                        a[(k + 1 + i) * n + k + 1 + j] -= a[(k + 1 + i) * n + k] * a[k * n + k + 1 + j]);
            }
        }

        @Override
        public int digest() {
            return Arrays.hashCode(a);
        }
    }

    /** Fifty conjugate gradients on a {@link Cube}. Scalars come from reductions. */
    static final class Gradients implements Program {
        private final int n;
        private final int[] starts;
        private final int[] columns;
        private final double[] values;
        private final double[] b;
        private final double[] x;
        private final double[] r;
        private final double[] p;
        private final double[] product;

        Gradients(int side) {
            Cube cube = new Cube(side);
            n = cube.b.length;
            starts = cube.starts;
            columns = cube.columns;
            values = cube.values;
            b = cube.b;
            x = new double[n];
            r = new double[n];
            p = new double[n];
            product = new double[n];
        }

        @Override
        public void run() {
            Parallel.forEach(n, i -> {
                x[i] = 0;
                r[i] = b[i];
                p[i] = b[i];
            });
            double residual = dot(r, r);
            for (int iteration = 0; iteration < 50; iteration++) {
                Parallel.forEach(n, i -> product[i] = rowTimes(i, p));
                double alpha = residual / dot(p, product);
                Parallel.forEach(n, i -> {
                    x[i] += alpha * p[i];
                    r[i] -= alpha * product[i];
                });
                double next = dot(r, r);
                double beta = next / residual;
                Parallel.forEach(n, i -> p[i] = r[i] + beta * p[i]);
                residual = next;
            }
        }

        @Override
        public int digest() {
            return Arrays.hashCode(x);
        }

        private double rowTimes(int row, double[] vector) {
            double sum = 0;
            for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
                sum += values[entry] * vector[columns[entry]];
            }
            return sum;
        }

        private static double dot(double[] u, double[] v) {
            return Parallel.sumDouble(u.length, i -> u[i] * v[i]);
        }
    }
}
