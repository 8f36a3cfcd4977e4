package programs;

import dev.kernlift.Parallel;
import java.util.Arrays;

/** Programs that sweep over arrays. */
final class Grids {
    private Grids() {
    }

    /** Two thousand launches that each take less time than starting one does. */
    static final class TinySteps implements Program {
        private final float[] a;
        private final float[] b;

        TinySteps(int n) {
            a = Program.floats(n, 1);
            b = new float[n];
        }

        @Override
        public void run() {
            int n = a.length;
            for (int step = 0; step < 1000; step++) {
                Parallel.forEach(n, i -> b[i] = 0.5f * (a[i] + a[(i + 1) % n]));
                Parallel.forEach(n, i -> a[i] = 0.5f * (b[i] + b[(i + n - 1) % n]));
            }
        }

        @Override
        public int digest() {
            return Arrays.hashCode(a);
        }
    }

    /** Six element-wise launches, each bound by memory. */
    static final class Pipeline implements Program {
        private final float[] x;
        private final float[] y;

        Pipeline(int n) {
            x = Program.floats(n, 1);
            y = new float[n];
        }

        @Override
        public void run() {
            int n = x.length;
            Parallel.forEach(n, i -> y[i] = x[i] - 0.5f);
            Parallel.forEach(n, i -> y[i] *= 3f);
            Parallel.forEach(n, i -> y[i] = Math.max(y[i], 0f));
            Parallel.forEach(n, i -> y[i] += x[i]);
            Parallel.forEach(n, i -> y[i] = Math.min(y[i], 1.5f));
            Parallel.forEach(n, i -> y[i] *= y[i]);
        }

        @Override
        public int digest() {
            return Arrays.hashCode(y);
        }
    }

    /** Five hundred steps of a wave on a plane, by finite differences in time. */
    static final class Fdtd implements Program {
        private final int n;
        private final float[] ex;
        private final float[] ey;
        private final float[] hz;

        Fdtd(int n) {
            this.n = n;
            ex = Program.floats(n * n, 1);
            ey = Program.floats(n * n, 2);
            hz = Program.floats(n * n, 3);
        }

        @Override
        public void run() {
            for (int step = 0; step < 500; step++) {
                int time = step;
                Parallel.forEach(n, n, (i, j) -> ey[i * n + j] =
                        i == 0 ? time : ey[i * n + j] - 0.5f * (hz[i * n + j] - hz[(i - 1) * n + j]));
                Parallel.forEach(n, n, (i, j) -> {
                    if (j > 0) {
                        ex[i * n + j] -= 0.5f * (hz[i * n + j] - hz[i * n + j - 1]);
                    }
                });
                Parallel.forEach(n - 1, n - 1, (i, j) -> hz[i * n + j] -=
                        0.7f * (ex[i * n + j + 1] - ex[i * n + j] + ey[(i + 1) * n + j] - ey[i * n + j]));
            }
        }

        @Override
        public int digest() {
            return Arrays.hashCode(hz);
        }
    }
}
