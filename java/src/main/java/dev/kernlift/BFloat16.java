package dev.kernlift;

/**
 * bfloat16 numbers, each kept in the bits of a {@code short}. They are the upper 16 bits of a float, with its range and
 * 8 significant bits. The methods give the same in Java and on every device.
 */
public final class BFloat16 {
    private static final int FLOAT_INFINITY = 0x7f80_0000;
    private static final int FRACTION = 0x7f;
    private static final int QUIET = 0x40;

    private BFloat16() {
    }

    /**
     * Widens a bfloat16, which is exact. A NaN keeps its sign and payload.
     *
     * @param bits the bits of a bfloat16
     * @return the float of the same value
     */
    public static float toFloat(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    /**
     * Rounds a float to the nearest bfloat16, and a tie to the even one. Every bfloat16, NaNs included, comes back from
     * {@link #toFloat} unchanged.
     *
     * @param value any float
     * @return the bits of the bfloat16
     */
    public static short fromFloat(float value) {
        int bits = Float.floatToRawIntBits(value);
        int upper = bits >> 16;
        if ((bits & Integer.MAX_VALUE) > FLOAT_INFINITY) {
            // Without any bit of its payload, a NaN would be an infinity.
            return (short) ((upper & FRACTION) == 0 ? upper | QUIET : upper);
        }
        return (short) (bits + 0x7fff + (upper & 1) >> 16);
    }
}
