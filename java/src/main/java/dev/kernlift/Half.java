package dev.kernlift;

/**
 * IEEE 754 half-precision numbers (binary16), each kept in the bits of a {@code short}. The methods give the same in
 * Java and on every device, where they become the hardware's conversions. They match {@code Float.float16ToFloat} and
 * {@code Float.floatToFloat16} of JDK 20, and need only Java 11.
 */
public final class Half {
    private static final int SIGN = 0x8000;
    private static final int INFINITY = 0x7c00;
    private static final int SMALLEST_NORMAL = 0x0400;
    private static final int FLOAT_INFINITY = 0x7f80_0000;
    /** How many more bits a float's fraction has. */
    private static final int EXTRA_BITS = 13;
    /** The difference between the two exponents' biases, at its place in a float. */
    private static final int EXTRA_BIAS = (127 - 15) << 23;

    private Half() {
    }

    /**
     * Widens a half, which is exact. A NaN keeps its sign and payload.
     *
     * @param half the bits of a half
     * @return the float of the same value
     */
    public static float toFloat(short half) {
        int magnitude = half & (SIGN - 1);
        int bits;
        if (magnitude < SMALLEST_NORMAL) {
            bits = Float.floatToRawIntBits(magnitude * 0x1p-24f);
        } else if (magnitude < INFINITY) {
            bits = (magnitude << EXTRA_BITS) + EXTRA_BIAS;
        } else {
            bits = magnitude << EXTRA_BITS | FLOAT_INFINITY;
        }
        return Float.intBitsToFloat((half & SIGN) << 16 | bits);
    }

    /**
     * Rounds a float to the nearest half, and a tie to the even one. Magnitudes from 65,520 on become infinite. Every
     * half, NaNs included, comes back from {@link #toFloat} unchanged.
     *
     * @param value any float
     * @return the bits of the half
     */
    public static short fromFloat(float value) {
        int bits = Float.floatToRawIntBits(value);
        int magnitude = bits & Integer.MAX_VALUE;
        int half;
        if (magnitude > FLOAT_INFINITY) {
            // The payload's low bits are folded in, so that the result is never an infinity.
            half = INFINITY | magnitude >> EXTRA_BITS & 0x3ff | magnitude >> 4 & 0x1ff | magnitude & 0xf;
        } else if (Math.abs(value) < 0x1p-14f) {
            half = (int) Math.rint(Math.abs(value) * 0x1p24f);
        } else {
            int belowTie = (1 << EXTRA_BITS - 1) - 1;
            int odd = magnitude >> EXTRA_BITS & 1;
            half = Math.min(magnitude - EXTRA_BIAS + belowTie + odd >> EXTRA_BITS, INFINITY);
        }
        return (short) (bits >> 16 & SIGN | half);
    }
}
