package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a kernel can call from run(), on a device and in Java. */
class KernelMethodsTest {
    private static final double[] INPUTS = {-2.5, -1, -0.75, -0.0, 0.1, 0.5, 1, 1.5, 2.5, 8, 100};

    static class Maths extends Kernel {
        static final int COUNT = 39;
        final double[] doubles = new double[COUNT * INPUTS.length];
        final float[] floats = new float[doubles.length];

        @Override
        public void run() {
            int at = COUNT * getGlobalId();
            double x = INPUTS[getGlobalId()];
            double[] wide = {
                abs(x), min(x, 1), max(x, 1), floor(x), ceil(x), rint(x), round(x), IEEEremainder(x, 2), mad(x, x, x),
                fma(x, x, x), nextAfter(x, 9), sqrt(x), rsqrt(x), cbrt(x), hypot(x, 2), pow(x, 3), exp(x / 9), exp2(x),
                exp10(x / 9), expm1(x / 9), log(x), log2(x), log10(x), log1p(x), toRadians(x), toDegrees(x),
                sin(x) + 2 * cos(x), tan(x), asin(x) + 2 * acos(x), atan(x), atan2(x, 2), sinh(x / 9), cosh(x / 9),
                tanh(x), sinpi(x / 9) + 2 * cospi(x / 9), tanpi(x / 9), asinpi(x) + 2 * acospi(x), atanpi(x),
                atan2pi(x, 2),
            };
            float f = (float) x;
            float[] narrow = {
                abs(f), min(f, 1), max(f, 1), floor(f), ceil(f), rint(f), round(f), IEEEremainder(f, 2), mad(f, f, f),
                fma(f, f, f), nextAfter(f, 9), sqrt(f), rsqrt(f), cbrt(f), hypot(f, 2), pow(f, 3), exp(f / 9), exp2(f),
                exp10(f / 9), expm1(f / 9), log(f), log2(f), log10(f), log1p(f), toRadians(f), toDegrees(f),
                sin(f) + 2 * cos(f), tan(f), asin(f) + 2 * acos(f), atan(f), atan2(f, 2), sinh(f / 9), cosh(f / 9),
                tanh(f), sinpi(f / 9) + 2 * cospi(f / 9), tanpi(f / 9), asinpi(f) + 2 * acospi(f), atanpi(f),
                atan2pi(f, 2),
            };
            for (int i = 0; i < COUNT; i++) {
                doubles[at + i] = wide[i];
                floats[at + i] = narrow[i];
            }
        }
    }

    private static double[] expected(double x) {
        double turn = x / 9 * Math.PI;
        return new double[] {
            Math.abs(x), Math.min(x, 1), Math.max(x, 1), Math.floor(x), Math.ceil(x), Math.rint(x), Math.round(x),
            Math.IEEEremainder(x, 2), x * x + x, x * x + x, x, Math.sqrt(x), 1 / Math.sqrt(x), Math.cbrt(x),
            Math.hypot(x, 2), x * x * x, Math.exp(x / 9), Math.pow(2, x), Math.pow(10, x / 9), Math.expm1(x / 9),
            Math.log(x), Math.log(x) / Math.log(2), Math.log10(x), Math.log1p(x), x * Math.PI / 180, x * 180 / Math.PI,
            Math.sin(x) + 2 * Math.cos(x), Math.tan(x), Math.asin(x) + 2 * Math.acos(x), Math.atan(x),
            Math.atan2(x, 2), Math.sinh(x / 9), Math.cosh(x / 9), Math.tanh(x), Math.sin(turn) + 2 * Math.cos(turn),
            Math.tan(turn), (Math.asin(x) + 2 * Math.acos(x)) / Math.PI, Math.atan(x) / Math.PI,
            Math.atan2(x, 2) / Math.PI,
        };
    }

    private static <K extends Kernel> K run(K kernel, Range range, boolean onDevice) {
        if (onDevice) {
            return OnDevice.execute(kernel, range);
        }
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.execute(range);
        return kernel;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachMathsMethodIsTheFunctionOfItsName(boolean onDevice) {
        Maths kernel = run(new Maths(), Range.create(INPUTS.length), onDevice);
        for (int at = 0; at < kernel.doubles.length; at++) {
            double want = expected(INPUTS[at / Maths.COUNT])[at % Maths.COUNT];
            double scale = Double.isFinite(want) ? Math.max(1, Math.abs(want)) : 0;
            String which = "function " + at % Maths.COUNT + " of " + INPUTS[at / Maths.COUNT];
            assertEquals(want, kernel.doubles[at], 1e-13 * scale, which);
            assertEquals(want, kernel.floats[at], 1e-5 * scale, which);
        }
    }

    static class Exact extends Kernel {
        final long[] bits = {0, 1, -1, 1L << 40, -7};
        final long[] out = new long[8 * bits.length];
        final float[] rounding = {1 + 0x1p-12f, 0, 0};

        @Override
        public void run() {
            int i = getGlobalId();
            long x = bits[i];
            out[8 * i] = popcount(x);
            out[8 * i + 1] = popcount((int) x);
            out[8 * i + 2] = clz(x);
            out[8 * i + 3] = clz((int) x);
            out[8 * i + 4] = abs(x) + abs((int) x);
            out[8 * i + 5] = min(x, 0) + min((int) x, 0);
            out[8 * i + 6] = max(x, 0) + max((int) x, 0);
            if (i == 0) {
                rounding[1] = mad(rounding[0], rounding[0], -1);
                rounding[2] = fma(rounding[0], rounding[0], -1);
            }
        }
    }

    @Test
    void bitMethodsAreExactAndOnlyFmaIsFused() {
        Exact kernel = OnDevice.assertSameAsJava(Exact::new, Range.create(5));
        assertArrayEquals(new long[] {1, 0, 23, 32, 1L << 40, 0, 1L << 40, 0, 62, 30, 0, 0, 14, -14, 0, 0},
                Arrays.copyOfRange(kernel.out, 24, 40));
        assertArrayEquals(new float[] {1 + 0x1p-12f, 0x1p-11f, 0x1p-11f + 0x1p-24f}, kernel.rounding);
    }

    static class Atomics extends Kernel {
        final AtomicInteger[] cells = {new AtomicInteger(12), new AtomicInteger(12)};
        final int[] sum = new int[1];
        final int[] previous = new int[12];

        @Override
        public void run() {
            atomicAdd(sum, 0, getGlobalId());
            atomicInc(cells[0]);
            if (getGlobalId() == 0) {
                AtomicInteger cell = cells[1];
                int[] seen = {
                    atomicAdd(cell, 3), atomicSub(cell, 1), atomicDec(cell), atomicMin(cell, 9), atomicMax(cell, 10),
                    atomicAnd(cell, 6), atomicOr(cell, 5), atomicXor(cell, 1), atomicCmpXchg(cell, 0, 1),
                    atomicCmpXchg(cell, 6, 20), atomicXchg(cell, 30), atomicGet(cell),
                };
                for (int i = 0; i < seen.length; i++) {
                    previous[i] = seen[i];
                }
                atomicSet(cell, -1);
            }
        }
    }

    @Test
    void atomicsReturnThePreviousValueAndLoseNoUpdate() {
        Atomics kernel = OnDevice.assertSameAsJava(Atomics::new, Range.create(50_000));
        assertArrayEquals(new int[] {12, 15, 14, 13, 9, 10, 2, 7, 6, 6, 20, 30}, kernel.previous);
        assertEquals("[50012, -1]", Arrays.toString(kernel.cells));
        assertEquals(25_000 * 49_999, kernel.sum[0]);
    }

    static class Spaces extends Kernel {
        @Local
        final int[][] tile = new int[2][4];
        final int[] row_$local$ = new int[8];
        @Local
        final AtomicInteger[] tally = {new AtomicInteger()};
        @Constant
        final int[] weights = {1, 10};
        final int[] offsets_$constant$ = {100};
        @Constant
        int ignoredOnAScalar = 1000;
        @PrivateMemorySpace(2)
        final int[] pair = new int[2];
        final int[] one_$private$1 = new int[1];
        final int[] out = new int[64];
        final int[] ids = new int[64];

        int mirrored(@Local int[] shared, int place) {
            shared[place] = place;
            localGlobalBarrier();
            return shared[7 - place];
        }

        @Override
        public void run() {
            int x = getLocalId(0);
            int y = getLocalId(1);
            tile[y][x] = getGlobalId(0);
            atomicSet(tally[0], 0);
            localBarrier();
            atomicInc(tally[0]);
            pair[0] = tile[1 - y][3 - x];
            pair[1] = mirrored(row_$local$, 4 * y + x);
            one_$private$1[0] = pair[0] * weights[0] + pair[1] * weights[1] + offsets_$constant$[0] + ignoredOnAScalar;
            globalBarrier();
            int at = getGlobalId(1) * getGlobalSize() + getGlobalId();
            out[at] = one_$private$1[0] + 10_000 * atomicGet(tally[0]);
            ids[at] = 1000 * (getGroupId() + getNumGroups() * getGroupId(1)) + 100 * getNumGroups(1)
                    + 10 * getLocalSize() + getLocalSize(1) + getLocalSize(2) + getGlobalId(2);
        }
    }

    @Test
    void memorySpacesBarriersAndIdsAgreeWithJava() {
        Spaces kernel = OnDevice.assertSameAsJava(Spaces::new, Range.create2D(8, 8, 4, 2));
        assertEquals(81_173, kernel.out[0]);
        assertEquals(7443, kernel.ids[63]);
    }

    @Test
    void aPrivateArrayLongerThanItsSpaceIsAnError() {
        Kernel kernel = new Kernel() {
            @PrivateMemorySpace(2)
            final int[] scratch = new int[3];
            final int[] out = new int[1];

            @Override
            public void run() {
                scratch[0] = 1;
                out[0] = scratch[0];
            }
        };
        Sandbox.assertContains(assertThrows(IllegalStateException.class, () -> kernel.execute(1)).getMessage(),
                "KL113", "scratch");
        Sandbox.assertContains(Kernlift.lastExecution(kernel).orElseThrow().toString(), "did not run on", "KL113");
    }

    static class Skipping extends Kernel {
        final int[] out = new int[2];
        final int[] data = {5};

        @NoCL
        void note() {
            out[0] = String.valueOf(123).length();
        }

        @NoCL
        int[] getData() {
            return Arrays.stream(data).map(x -> -x).toArray();
        }

        @Override
        public void run() {
            note();
            out[1] = getData()[0];
        }
    }

    @Test
    void onlyJavaRunsTheBodyOfANoClMethod() {
        assertArrayEquals(new int[] {0, 5}, run(new Skipping(), Range.create(1), true).out);
        assertArrayEquals(new int[] {3, -5}, run(new Skipping(), Range.create(1), false).out);
    }
}
