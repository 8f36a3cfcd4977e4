package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.BFloat16;
import dev.kernlift.Half;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The two 16-bit formats, against their definitions and then on a device. */
class HalfTest {
    private static final int ALL = 1 << 16;

    private interface Format {
        float widen(int bits);
    }

    private interface Rounding {
        short round(float value);
    }

    /** Each finite value's upper neighbour is the next pattern, which for the last is where infinity starts. */
    private static void assertRoundsToNearestEven(Format format, Rounding rounding, int infinity) {
        for (int bits = 0; bits < infinity; bits++) {
            double low = format.widen(bits);
            double step = bits + 1 < infinity ? format.widen(bits + 1) - low : low - format.widen(bits - 1);
            float tie = (float) (low + step / 2);
            assertEquals(bits, rounding.round(Math.nextDown(tie)));
            assertEquals(bits + (bits & 1), rounding.round(tie));
            assertEquals(bits + 1, rounding.round(Math.nextUp(tie)));
            assertEquals((short) (bits + 1 | 0x8000), rounding.round(-Math.nextUp(tie)));
        }
        assertEquals(infinity, rounding.round(Float.MAX_VALUE));
        for (int bits = 0; bits < ALL; bits++) {
            assertEquals((short) bits, rounding.round(format.widen(bits)));
        }
        assertTrue(Float.isNaN(format.widen(rounding.round(Float.intBitsToFloat(0x7f80_0001)))));
    }

    @Test
    void everyHalfHasItsValue() {
        for (int bits = 0; bits < ALL; bits++) {
            int exponent = bits >> 10 & 31;
            int fraction = bits & 1023;
            float special = fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
            float finite = exponent == 0 ? Math.scalb(fraction, -24) : Math.scalb(1024 + fraction, exponent - 25);
            float magnitude = exponent == 31 ? special : finite;
            assertEquals(bits < 0x8000 ? magnitude : -magnitude, Half.toFloat((short) bits));
        }
    }

    @Test
    void floatsRoundToTheNearestAndTiesToTheEven() {
        assertRoundsToNearestEven(bits -> Half.toFloat((short) bits), Half::fromFloat, 0x7c00);
        assertRoundsToNearestEven(bits -> BFloat16.toFloat((short) bits), BFloat16::fromFloat, 0x7f80);
        assertEquals(-2.5f, BFloat16.toFloat((short) 0xc020));
    }

    private static final class Conversions extends Kernel {
        private static final int ROWS = 7;
        private final int[] noise = new Random(4).ints(ALL).toArray();
        private final int[] out = new int[ROWS * ALL];

        @Override
        public void run() {
            convert(getGlobalId());
        }

        void convert(int i) {
            int widened = Float.floatToRawIntBits(Half.toFloat((short) i));
            out[i] = widened;
            out[ALL + i] = Half.fromFloat(Float.intBitsToFloat(widened + 0x1000));
            out[2 * ALL + i] = Half.fromFloat(Float.intBitsToFloat(widened ^ noise[i] >>> 19));
            out[3 * ALL + i] = Half.fromFloat(Float.intBitsToFloat(noise[i]));
            out[4 * ALL + i] = Float.floatToIntBits(Half.toFloat((short) ~i) * 3);
            out[5 * ALL + i] = Float.floatToRawIntBits(BFloat16.toFloat((short) i));
            out[6 * ALL + i] = BFloat16.fromFloat(Float.intBitsToFloat(i << 16 | noise[i] & 0x8001));
        }
    }

    @Test
    void aDeviceGivesJavasBitsForEveryPattern() {
        Conversions inJava = new Conversions();
        for (int i = 0; i < ALL; i++) {
            inJava.convert(i);
        }
        assertArrayEquals(inJava.out, OnDevice.execute(new Conversions(), ALL).out);
    }

    private static final class Product extends Kernel {
        private static final int SIDE = 128;
        private final short[] weights = new short[SIDE * SIDE];
        private final float[] out = new float[SIDE * SIDE];

        Product() {
            Random random = new Random(5);
            for (int i = 0; i < weights.length; i++) {
                weights[i] = Half.fromFloat(random.nextFloat() - 0.5f);
            }
        }

        @Override
        public void run() {
            int column = getGlobalId(0);
            int row = getGlobalId(1);
            float sum = 0;
            for (int k = 0; k < SIDE; k++) {
                sum += Half.toFloat(weights[row * SIDE + k]) * Half.toFloat(weights[k * SIDE + column]);
            }
            out[row * SIDE + column] = sum;
        }
    }

    @Test
    void aProductOfHalvesUsesTheDevicesOwnConversion() {
        Range range = Range.create2D(Product.SIDE, Product.SIDE);
        String plan = Kernlift.explain(OnDevice.assertSameAsJava(Product::new, range), range);
        assertContains(plan, "kl_from_half_any_nan_int");
        assertContains(plan, "vload_half");
    }
}
