package survey;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Kernels on flat arrays, and the same on objects or rows. Their times include the copies. */
final class Twins {
    /** Aparapi takes only final classes with getters and setters. */
    public static final class Body {
        private float x;
        private float mass;

        public float getX() {
            return x;
        }

        public void setX(float x) {
            this.x = x;
        }

        public float getMass() {
            return mass;
        }

        public void setMass(float mass) {
            this.mass = mass;
        }
    }

    private Twins() {}

    static Launch pullFlat(Data data) {
        int n = data.size(4000, 64_000);
        float[] x = data.floats(n);
        float[] mass = data.floats(n);
        float[] pull = data.floats(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                float sum = 0;
                for (int j = 0; j < n; j++) {
                    float d = x[j] - x[getGlobalId()];
                    sum += mass[j] * d / (d * d + 0.01f);
                }
                pull[getGlobalId()] = sum;
            }
        }).copied();
    }

    static Launch pullObjects(Data data) {
        int n = data.size(4000, 64_000);
        float[] x = data.floats(n);
        float[] mass = data.floats(n);
        float[] pull = data.floats(n);
        Body[] all = new Body[n];
        for (int i = 0; i < n; i++) {
            all[i] = new Body();
            all[i].setX(x[i]);
            all[i].setMass(mass[i]);
        }
        return new Launch(n, new Kernel() {
            final Body[] bodies = all;

            @Override
            public void run() {
                float sum = 0;
                for (int j = 0; j < n; j++) {
                    float d = bodies[j].getX() - bodies[getGlobalId()].getX();
                    sum += bodies[j].getMass() * d / (d * d + 0.01f);
                }
                pull[getGlobalId()] = sum;
            }
        }).copied();
    }

    static Launch matmulFlat(Data data) {
        int n = data.size(320, 2000);
        float[] a = data.floats(n * n);
        float[] b = data.floats(n * n);
        float[] c = data.floats(n * n);
        return new Launch(Range.create2D(n, n), new Kernel() {
            @Override
            public void run() {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[getGlobalId(0) * n + k] * b[k * n + getGlobalId(1)];
                }
                c[getGlobalId(0) * n + getGlobalId(1)] = sum;
            }
        }).copied();
    }

    static Launch matmulRows(Data data) {
        int n = data.size(320, 2000);
        return new Launch(Range.create2D(n, n), new Kernel() {
            final float[][] a = data.rows(n, n);
            final float[][] b = data.rows(n, n);
            final float[][] c = data.rows(n, n);

            @Override
            public void run() {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[getGlobalId(0)][k] * b[k][getGlobalId(1)];
                }
                c[getGlobalId(0)][getGlobalId(1)] = sum;
            }
        }).copied();
    }

    static Launch stencilFlat(Data data) {
        int n = data.size(1024, 4096);
        int pitch = n + 2;
        float[] in = data.floats(pitch * pitch);
        float[] out = data.floats(n * n);
        return new Launch(Range.create2D(n, n), new Kernel() {
            @Override
            public void run() {
                int at = (getGlobalId(1) + 1) * pitch + getGlobalId(0) + 1;
                out[getGlobalId(1) * n + getGlobalId(0)] = in[at - pitch] + in[at - 1] + in[at + 1] + in[at + pitch];
            }
        }).copied();
    }

    static Launch stencilRows(Data data) {
        int n = data.size(1024, 4096);
        return new Launch(Range.create2D(n, n), new Kernel() {
            final float[][] in = data.rows(n + 2, n + 2);
            final float[][] out = data.rows(n, n);

            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                out[y][x] = in[y][x + 1] + in[y + 1][x] + in[y + 1][x + 2] + in[y + 2][x + 1];
            }
        }).copied();
    }
}
