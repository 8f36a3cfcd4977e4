package dev.kernlift.tuned;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Random;

/** A kernel over an m by k and a k by n matrix. The subclasses are the ways in which people write such loops. */
abstract class Product extends Kernel {
    final int m;
    final int k;
    final int n;
    final float[] a;
    final float[] b;
    final float[] c;

    Product(int m, int k, int n) {
        this.m = m;
        this.k = k;
        this.n = n;
        a = floats(m * k);
        b = floats(k * n);
        c = floats(m * n);
    }

    Range range() {
        return Range.create2D(m, n);
    }

    static float[] floats(int length) {
        Random random = new Random(length);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat() - 0.5f;
        }
        return values;
    }

    static final class Plain extends Product {
        Plain(int m, int k, int n) {
            super(m, k, n);
        }

        @Override
        public void run() {
            int i = getGlobalId(0);
            int j = getGlobalId(1);
            float sum = 0;
            for (int t = 0; t < k; t++) {
                sum += a[t + i * k] * b[t * n + j];
            }
            c[i * n + j] = sum;
        }
    }

    /** One padded dimension, a transposed operand, a bias and a rectifier. */
    static final class Layer extends Product {
        final float[] bias = floats(n);

        Layer(int m, int k, int n) {
            super(m, k, n);
        }

        @Override
        Range range() {
            return Range.create((m * n + 63) / 64 * 64, 64);
        }

        @Override
        public void run() {
            int id = getGlobalId();
            if (id >= c.length) {
                return;
            }
            int row = id / n;
            int column = id - row * n;
            float sum = bias[column];
            for (int t = k - 1; t >= 0; t--) {
                sum += a[row * k + t] * b[column * k + t];
            }
            c[id] = Math.max(0.5f * sum + 0.25f * c[id], 0);
        }
    }

    /** Rows as arrays, doubles, and a sum that lives in the result. */
    static final class Nested extends Product {
        final double[][] left = rows(a, m, k);
        final double[][] right = rows(b, k, n);
        final double[][] result = rows(c, m, n);

        Nested(int m, int k, int n) {
            super(m, k, n);
        }

        private static double[][] rows(float[] values, int count, int length) {
            double[][] rows = new double[count][length];
            for (int i = 0; i < values.length; i++) {
                rows[i / length][i % length] = values[i];
            }
            return rows;
        }

        @Override
        public void run() {
            int i = getGlobalId(0);
            int j = getGlobalId(1);
            for (int t = 0; t < right.length; t++) {
                result[i][j] += left[i][t] * right[t][j];
            }
        }
    }

    /** Min-plus with the place of the minimum, behind a guard. */
    static final class ShortestPaths extends Product {
        final int[] through = new int[m * n];

        ShortestPaths(int m, int k, int n) {
            super(m, k, n);
        }

        @Override
        Range range() {
            return Range.create2D(n + 3, m + 5);
        }

        @Override
        public void run() {
            int j = getGlobalId(0);
            int i = getGlobalId(1);
            if (i < m && j < n) {
                float best = Float.POSITIVE_INFINITY;
                int where = -1;
                for (int t = 0; t != k; t++) {
                    float length = a[i * k + t] + b[t * n + j];
                    if (length < best) {
                        best = length;
                        where = t;
                    }
                }
                c[i * n + j] = best;
                through[i * n + j] = where;
            }
        }
    }

    /** Batches of narrow integers, with running indices. */
    static final class Hamming extends Product {
        final byte[] left = new byte[2 * m * k];
        final long[] right = new Random(n).longs((long) n * k).toArray();
        final short[] distances = new short[2 * m * n];

        Hamming(int m, int k, int n) {
            super(m, k, n);
            new Random(m).nextBytes(left);
        }

        @Override
        Range range() {
            return Range.create3D(m, n, 2);
        }

        @Override
        public void run() {
            int row = getGlobalId(2) * m + getGlobalId(0);
            int from = row * k;
            int other = getGlobalId(1) * k;
            short bits = 0;
            for (int t = 0; t < k; t++) {
                bits += (short) Long.bitCount(left[from++] ^ right[other++]);
            }
            distances[row * n + getGlobalId(1)] = bits;
        }
    }

    static final class RowForEachItem extends Product {
        RowForEachItem(int m, int k, int n) {
            super(m, k, n);
        }

        @Override
        Range range() {
            return Range.create(m);
        }

        @Override
        public void run() {
            int i = getGlobalId();
            for (int j = 0; j < n; j++) {
                c[i * n + j] = 0;
                for (int t = 0; t < k; t++) {
                    c[i * n + j] += a[i * k + t] * b[t * n + j];
                }
            }
        }
    }

    /** The matrices are objects with getters. */
    static final class Wrapped extends Product {
        final Matrix left = new Matrix(a, k);
        final Matrix right = new Matrix(b, n);

        record Matrix(float[] cells, int columns) {
            float at(int row, int column) {
                if (column >= columns) {
                    throw new IllegalArgumentException("no column " + column);
                }
                return cells[row * columns + column];
            }
        }

        Wrapped(int m, int k, int n) {
            super(m, k, n);
        }

        @Override
        public void run() {
            int j = getGlobalId() % n;
            int i = getGlobalId() / n;
            double sum = 0;
            for (int t = 0; t < left.columns(); t++) {
                sum += Math.abs(left.at(i, t) - right.at(t, j));
            }
            c[getGlobalId()] = (float) Math.sqrt(sum);
        }

        @Override
        Range range() {
            return Range.create(m * n);
        }
    }
}
