package programs;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import java.util.Arrays;
import java.util.Locale;
import suite.Suite;

/**
 * The programs as Aparapi's users write them for speed. Arrays stay on the device only within one kernel in explicit
 * mode, so each program is one kernel with a field that says which of its loops to run.
 */
final class OnAparapi {
    private OnAparapi() {
    }

    /** Prints the median milliseconds of a program at a size, or nothing unless it ran on a GPU. */
    public static void main(String[] arguments) {
        Loops loops = loopsOf(arguments[0], Integer.parseInt(arguments[1]));
        if (loops == null) {
            return;
        }
        loops.setExplicit(true);
        loops.putAll();
        double milliseconds = Suite.time(() -> { }, loops::runAll);
        if (loops.getTargetDevice().getType() == Device.TYPE.GPU) {
            System.out.printf(Locale.ROOT, "%.3f%n", milliseconds);
        }
        // Aparapi leaves threads behind.
        System.exit(0);
    }

    private static Loops loopsOf(String program, int size) {
        switch (program) {
            case "tiny-steps": return new TinySteps(size);
            case "pipeline": return new Pipeline(size);
            case "fdtd-2d": return new Fdtd(size);
            case "lu": return new Elimination(size);
            case "cg": return new Gradients(new Solvers.Cube(size));
            default: return null;
        }
    }

    abstract static class Loops extends Kernel {
        static final int GROUP = 256;

        int loop;
        int rows;
        int columns;

        abstract void putAll();

        abstract void runAll();

        abstract void at(int row, int column);

        @Override
        public void run() {
            if (getGlobalId(0) < columns && getGlobalId(1) < rows) {
                at(getGlobalId(1), getGlobalId(0));
            }
        }

        void launch(int which, int rowCount, int columnCount) {
            loop = which;
            rows = rowCount;
            columns = columnCount;
            int height = rows == 1 ? 1 : 8;
            int width = GROUP / height;
            execute(Range.create2D(
                    (columns + width - 1) / width * width, (rows + height - 1) / height * height, width, height));
        }
    }

    static final class TinySteps extends Loops {
        private final int n;
        private final float[] a;
        private final float[] b;

        TinySteps(int n) {
            this.n = n;
            a = Program.floats(n, 1);
            b = new float[n];
        }

        @Override
        void putAll() {
            put(a).put(b);
        }

        @Override
        void runAll() {
            for (int step = 0; step < 2000; step++) {
                launch(step % 2, 1, n);
            }
        }

        @Override
        void at(int row, int i) {
            if (loop == 0) {
                b[i] = 0.5f * (a[i] + a[(i + 1) % n]);
            } else {
                a[i] = 0.5f * (b[i] + b[(i + n - 1) % n]);
            }
        }
    }

    static final class Pipeline extends Loops {
        private final float[] x;
        private final float[] y;

        Pipeline(int n) {
            x = Program.floats(n, 1);
            y = new float[n];
        }

        @Override
        void putAll() {
            put(x).put(y);
        }

        @Override
        void runAll() {
            for (int step = 0; step < 6; step++) {
                launch(step, 1, x.length);
            }
        }

        @Override
        void at(int row, int i) {
            if (loop == 0) {
                y[i] = x[i] - 0.5f;
            } else if (loop == 1) {
                y[i] = y[i] * 3f;
            } else if (loop == 2) {
                y[i] = max(y[i], 0f);
            } else if (loop == 3) {
                y[i] = y[i] + x[i];
            } else if (loop == 4) {
                y[i] = min(y[i], 1.5f);
            } else {
                y[i] = y[i] * y[i];
            }
        }
    }

    static final class Fdtd extends Loops {
        private final int n;
        private final float[] ex;
        private final float[] ey;
        private final float[] hz;
        private int time;

        Fdtd(int n) {
            this.n = n;
            ex = Program.floats(n * n, 1);
            ey = Program.floats(n * n, 2);
            hz = Program.floats(n * n, 3);
        }

        @Override
        void putAll() {
            put(ex).put(ey).put(hz);
        }

        @Override
        void runAll() {
            for (time = 0; time < 500; time++) {
                launch(0, n, n);
                launch(1, n, n);
                launch(2, n - 1, n - 1);
            }
        }

        @Override
        void at(int i, int j) {
            int at = i * n + j;
            if (loop == 0) {
                ey[at] = i == 0 ? time : ey[at] - 0.5f * (hz[at] - hz[at - n]);
            } else if (loop == 2) {
                hz[at] = hz[at] - 0.7f * (ex[at + 1] - ex[at] + ey[at + n] - ey[at]);
            } else if (j > 0) {
                ex[at] = ex[at] - 0.5f * (hz[at] - hz[at - 1]);
            }
        }
    }

    static final class Elimination extends Loops {
        private final int n;
        private final float[] start;
        private final float[] a;
        private int k;

        Elimination(int n) {
            this.n = n;
            start = Solvers.dominant(n);
            a = new float[n * n];
        }

        @Override
        void putAll() {
            put(start).put(a);
        }

        @Override
        void runAll() {
            launch(0, 1, n * n);
            for (k = 0; k < n - 1; k++) {
                launch(1, 1, n - k - 1);
                launch(2, n - k - 1, n - k - 1);
            }
        }

        @Override
        void at(int i, int j) {
            if (loop == 0) {
                a[j] = start[j];
            } else if (loop == 1) {
                a[(k + 1 + j) * n + k] = a[(k + 1 + j) * n + k] / a[k * n + k];
            } else {
                int row = (k + 1 + i) * n + k;
                a[row + 1 + j] = a[row + 1 + j] - a[row] * a[k * n + k + 1 + j];
            }
        }
    }

    static final class Gradients extends Loops {
        /** The work items of a dot product, whose partial sums the host adds. */
        private static final int PARTS = 16_384;

        private final int n;
        private final int[] starts;
        private final int[] places;
        private final double[] values;
        private final double[] b;
        private final double[] x;
        private final double[] r;
        private final double[] p;
        private final double[] product;
        private final double[] parts = new double[PARTS];
        private double factor;

        Gradients(Solvers.Cube cube) {
            n = cube.b.length;
            starts = cube.starts;
            places = cube.columns;
            values = cube.values;
            b = cube.b;
            x = new double[n];
            r = new double[n];
            p = new double[n];
            product = new double[n];
        }

        @Override
        void putAll() {
            put(starts).put(places).put(values).put(b).put(x).put(r).put(p).put(product).put(parts);
        }

        @Override
        void runAll() {
            launch(0, 1, n);
            double residual = dot(4);
            for (int iteration = 0; iteration < 50; iteration++) {
                launch(1, 1, n);
                factor = residual / dot(5);
                launch(2, 1, n);
                double next = dot(4);
                factor = next / residual;
                launch(3, 1, n);
                residual = next;
            }
        }

        @Override
        void at(int row, int i) {
            double sum = 0;
            if (loop == 0) {
                x[i] = 0;
                r[i] = b[i];
                p[i] = b[i];
            } else if (loop == 1) {
                for (int entry = starts[i]; entry < starts[i + 1]; entry++) {
                    sum += values[entry] * p[places[entry]];
                }
                product[i] = sum;
            } else if (loop == 2) {
                x[i] = x[i] + factor * p[i];
                r[i] = r[i] - factor * product[i];
            } else if (loop == 3) {
                p[i] = r[i] + factor * p[i];
            } else {
                for (int term = i; term < n; term += PARTS) {
                    sum += loop == 4 ? r[term] * r[term] : p[term] * product[term];
                }
                parts[i] = sum;
            }
        }

        private double dot(int which) {
            launch(which, 1, PARTS);
            get(parts);
            return Arrays.stream(parts).reduce(0, Double::sum);
        }
    }
}
