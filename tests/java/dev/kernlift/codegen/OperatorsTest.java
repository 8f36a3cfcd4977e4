package dev.kernlift.codegen;

import static dev.kernlift.testing.OnDevice.assertSameAsJava;

import com.aparapi.Kernel;
import com.aparapi.Range;
import org.junit.jupiter.api.Test;

/** Every operator and conversion, on every pair of edge values, bit for bit against the JVM. */
class OperatorsTest {
    private static final int ROW = 40;

    static final class Ints extends Kernel {
        final int[] edges = {0, 1, -1, 2, -7, 31, 32, 33, 127, 128, -129, 65535, 16777217, 0x55555555,
            Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1};
        final long[] out = new long[edges.length * edges.length * ROW];

        @Override
        public void run() {
            int a = edges[getGlobalId(0)];
            int b = edges[getGlobalId(1)];
            int at = (getGlobalId(0) * edges.length + getGlobalId(1)) * ROW;
            out[at++] = a + b;
            out[at++] = a - b;
            out[at++] = a * b;
            out[at++] = b == 0 ? 7 : a / b;
            out[at++] = b == 0 ? 7 : a % b;
            out[at++] = a / -1;
            out[at++] = a / 8;
            out[at++] = a % -8;
            out[at++] = a & b;
            out[at++] = a | b;
            out[at++] = a ^ b;
            out[at++] = ~a;
            out[at++] = -a;
            out[at++] = a << b;
            out[at++] = a >> b;
            out[at++] = a >>> b;
            out[at++] = a >>> 65;
            out[at++] = a + 1 > a ? 1 : 0;
            out[at++] = a * 2 / 2;
            out[at++] = (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0);
            out[at++] = (a > b ? 1 : 0) + (a >= b ? 2 : 0) + (a != b ? 4 : 0);
            out[at++] = Math.abs(a);
            out[at++] = Math.abs(a) < 0 ? 1 : 0;
            out[at++] = Math.min(a, b);
            out[at++] = Math.max(a, b);
            out[at++] = Integer.bitCount(a);
            out[at++] = Integer.numberOfLeadingZeros(a);
            out[at++] = Integer.compareUnsigned(a, b);
            out[at++] = (byte) a;
            out[at++] = (char) a;
            out[at++] = (short) a;
            out[at++] = Float.floatToIntBits((float) a);
            out[at++] = Double.doubleToLongBits((double) a);
            out[at++] = (long) a * b;
        }
    }

    static final class Longs extends Kernel {
        final long[] edges = {0, 1, -1, 2, -7, 63, 64, 65, 128, 1L << 31, 1L << 32, (1L << 53) + 1,
            (1L << 60) + (1L << 36) + 1, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1, Integer.MIN_VALUE};
        final long[] out = new long[edges.length * edges.length * ROW];

        @Override
        public void run() {
            long a = edges[getGlobalId(0)];
            long b = edges[getGlobalId(1)];
            int at = (getGlobalId(0) * edges.length + getGlobalId(1)) * ROW;
            out[at++] = a + b;
            out[at++] = a - b;
            out[at++] = a * b;
            out[at++] = b == 0 ? 7 : a / b;
            out[at++] = b == 0 ? 7 : a % b;
            out[at++] = a / -1;
            out[at++] = a / 8;
            out[at++] = a % -8;
            out[at++] = a & b;
            out[at++] = a | b;
            out[at++] = a ^ b;
            out[at++] = ~a;
            out[at++] = -a;
            out[at++] = a << b;
            out[at++] = a >> b;
            out[at++] = a >>> b;
            out[at++] = a >>> 65;
            out[at++] = a + 1 > a ? 1 : 0;
            out[at++] = a * 2 / 2;
            out[at++] = (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0);
            out[at++] = (a > b ? 1 : 0) + (a >= b ? 2 : 0) + (a != b ? 4 : 0);
            out[at++] = Math.abs(a);
            out[at++] = Math.abs(a) < 0 ? 1 : 0;
            out[at++] = Math.min(a, b);
            out[at++] = Math.max(a, b);
            out[at++] = Long.bitCount(a);
            out[at++] = Long.numberOfLeadingZeros(a);
            out[at++] = Long.compareUnsigned(a, b);
            out[at++] = (byte) a;
            out[at++] = (char) a;
            out[at++] = (short) a;
            out[at++] = Float.floatToIntBits((float) a);
            out[at++] = Double.doubleToLongBits((double) a);
            out[at++] = (int) a;
            out[at++] = Math.multiplyHigh(a, b);
        }
    }

    static final class Floats extends Kernel {
        final float[] edges = {0, -0.0f, 1, -1, 0.1f, 0.5f, -2.5f, 3, 0.49999997f, 300.7f, 0x1p31f,
            -0x1p63f, 1e30f, Float.MAX_VALUE, Float.MIN_VALUE, Float.MIN_NORMAL, Float.NaN,
            Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY};
        final double[] out = new double[edges.length * edges.length * ROW];

        @Override
        public void run() {
            float a = edges[getGlobalId(0)];
            float b = edges[getGlobalId(1)];
            int at = (getGlobalId(0) * edges.length + getGlobalId(1)) * ROW;
            out[at++] = a + b;
            out[at++] = a - b;
            out[at++] = a * b;
            out[at++] = a / b;
            out[at++] = a % b;
            out[at++] = -a;
            out[at++] = 0 - a;
            out[at++] = a + 0;
            out[at++] = a * 0;
            out[at++] = a / 3;
            out[at++] = a / 8;
            out[at++] = a * b + a;
            out[at++] = a * a - b * b;
            out[at++] = Math.fma(a, b, a);
            out[at++] = (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0);
            out[at++] = (a > b ? 1 : 0) + (a >= b ? 2 : 0) + (a != b ? 4 : 0);
            out[at++] = (!(a < b) ? 1 : 0) + (!(a >= b) ? 2 : 0) + (a < b || a > b ? 4 : 0);
            out[at++] = Float.compare(a, b);
            out[at++] = Math.abs(a);
            out[at++] = Math.min(a, b);
            out[at++] = Math.max(a, b);
            out[at++] = Math.copySign(a, 1 - b * b < 0 ? -1 : 1);
            out[at++] = Math.signum(a);
            out[at++] = (float) Math.sqrt(a);
            out[at++] = (float) Math.floor(a);
            out[at++] = (float) Math.ceil(a);
            out[at++] = (float) Math.rint(a);
            out[at++] = Math.round(a);
            out[at++] = (float) Math.IEEEremainder(a, b);
            out[at++] = (byte) a;
            out[at++] = (char) a;
            out[at++] = (short) a;
            out[at++] = (int) a;
            out[at++] = (long) a >> 32;
            out[at++] = (int) (long) a;
            out[at++] = (float) ((double) a / b);
            out[at++] = a < 0.1 ? 1 : 0;
            out[at++] = a * 0.1;
        }
    }

    static final class Doubles extends Kernel {
        final double[] edges = {0, -0.0, 1, -1, 0.1, 0.5, -2.5, 3, 0.49999997, 300.7, 0x1p31,
            -0x1p63, 1e30, Double.MAX_VALUE, Double.MIN_VALUE, Double.MIN_NORMAL, Double.NaN,
            Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        final double[] out = new double[edges.length * edges.length * ROW];

        @Override
        public void run() {
            double a = edges[getGlobalId(0)];
            double b = edges[getGlobalId(1)];
            int at = (getGlobalId(0) * edges.length + getGlobalId(1)) * ROW;
            out[at++] = a + b;
            out[at++] = a - b;
            out[at++] = a * b;
            out[at++] = a / b;
            out[at++] = a % b;
            out[at++] = -a;
            out[at++] = 0 - a;
            out[at++] = a + 0;
            out[at++] = a * 0;
            out[at++] = a / 3;
            out[at++] = a / 8;
            out[at++] = a * b + a;
            out[at++] = a * a - b * b;
            out[at++] = Math.fma(a, b, a);
            out[at++] = (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0);
            out[at++] = (a > b ? 1 : 0) + (a >= b ? 2 : 0) + (a != b ? 4 : 0);
            out[at++] = (!(a < b) ? 1 : 0) + (!(a >= b) ? 2 : 0) + (a < b || a > b ? 4 : 0);
            out[at++] = Double.compare(a, b);
            out[at++] = Math.abs(a);
            out[at++] = Math.min(a, b);
            out[at++] = Math.max(a, b);
            out[at++] = Math.copySign(a, 1 - b * b < 0 ? -1 : 1);
            out[at++] = Math.signum(a);
            out[at++] = Math.sqrt(a);
            out[at++] = Math.floor(a);
            out[at++] = Math.ceil(a);
            out[at++] = Math.rint(a);
            out[at++] = Math.round(a);
            out[at++] = Math.IEEEremainder(a, b);
            out[at++] = (byte) a;
            out[at++] = (char) a;
            out[at++] = (short) a;
            out[at++] = (int) a;
            out[at++] = (long) a >> 32;
            out[at++] = (int) (long) a;
            out[at++] = (float) a;
        }
    }

    static final class Narrow extends Kernel {
        final byte[] bytes = {0, -1, 127, -128};
        final char[] chars = {0, 0xffff, 0x8000, 'x'};
        final short[] shorts = {0, -1, Short.MAX_VALUE, Short.MIN_VALUE};
        final boolean[] flags = {true, false, true, false};
        final int[] out = new int[4];
        byte byteField = -3;
        char charField = 0xfffe;
        short shortField = -300;
        boolean flagField = true;

        @Override
        public void run() {
            int i = getGlobalId();
            out[i] = bytes[i] + 3 * chars[i] + 5 * shorts[i] + byteField * charField + shortField;
            bytes[i] >>>= 1;
            chars[i]++;
            shorts[i] *= (short) 3;
            flags[i] ^= flagField & bytes[i] < 0;
        }
    }

    /** The same expressions on operands that are known when the kernel is translated. */
    static final class Constants extends Kernel {
        final double[] out = new double[4 * ROW];

        @Override
        public void run() {
            fold(0, Integer.MIN_VALUE, -1, Float.NaN, 0.0);
            fold(ROW, 16777217, 33, -0.0f, 0.0);
            fold(2 * ROW, -7, 2, 1e20f, -1e300);
            fold(3 * ROW, 200, -64, Float.MIN_VALUE, 0.1);
        }

        void fold(int start, int a, int b, float x, double y) {
            int at = start;
            out[at++] = a / b;
            out[at++] = a % b;
            out[at++] = a * b - a;
            out[at++] = (a << b) + (a >> b) + (a >>> b);
            out[at++] = (long) a >>> b;
            out[at++] = (byte) a + (char) a;
            out[at++] = (float) a;
            out[at++] = (int) x;
            out[at++] = (long) y;
            out[at++] = (float) y;
            out[at++] = Math.min(x, y);
            out[at++] = Math.max(x, y);
            out[at++] = x % a;
            out[at++] = x / y;
            out[at++] = x < y ? 1 : x >= y ? 2 : 3;
            out[at++] = Float.floatToIntBits(-x);
        }
    }

    private static Range pairsOf(int edges) {
        return Range.create2D(edges, edges);
    }

    @Test
    void ints() {
        assertSameAsJava(Ints::new, pairsOf(new Ints().edges.length));
    }

    @Test
    void longs() {
        assertSameAsJava(Longs::new, pairsOf(new Longs().edges.length));
    }

    @Test
    void floats() {
        assertSameAsJava(Floats::new, pairsOf(new Floats().edges.length));
    }

    @Test
    void doubles() {
        assertSameAsJava(Doubles::new, pairsOf(new Doubles().edges.length));
    }

    @Test
    void narrowTypes() {
        assertSameAsJava(Narrow::new, Range.create(4));
    }

    @Test
    void foldedConstants() {
        assertSameAsJava(Constants::new, Range.create(1));
    }
}
