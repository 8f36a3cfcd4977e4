package dev.kernlift.internal.standin;

/**
 * {@code StrictMath.log} for the JDKs before 21, where it is native code, since {@code Random.nextGaussian} needs it.
 * Java defines its bits by the algorithm of fdlibm 5.3, which fixes the constants and the order of the operations.
 */
public final class StrictLogarithm {
    private static final double LN2_HIGH = 0x1.62e42feep-1;
    private static final double LN2_LOW = 0x1.a39ef35793c76p-33;

    private StrictLogarithm() {
    }

    static double log(double x) {
        if (!(x > 0 && x < Double.POSITIVE_INFINITY)) {
            return x == 0 ? Double.NEGATIVE_INFINITY : x < 0 ? Double.NaN : x;
        }
        boolean isSubnormal = x < Double.MIN_NORMAL;
        long bits = Double.doubleToRawLongBits(isSubnormal ? x * 0x1p54 : x);
        int leadingDigits = (int) (bits >> 32) & 0xf_ffff;
        // Splits x into 2^exponent * (1 + f), with 1 + f between the roots of a half and of two.
        int halving = leadingDigits >= 0x6_a09c ? 1 : 0;
        int exponent = (int) (bits >> 52) - 1023 - (isSubnormal ? 54 : 0) + halving;
        double f = Double.longBitsToDouble(bits & (1L << 52) - 1 | (1023L - halving) << 52) - 1;
        double low = exponent * LN2_LOW;
        double shortfall;
        if (leadingDigits == 0 || leadingDigits >= 0xf_fffe) {
            shortfall = f * f * (0.5 - 1.0 / 3 * f) - low;
        } else {
            double s = f / (2 + f);
            double halfSquare = 0.5 * f * f;
            boolean isFarFromOne = leadingDigits >= 0x6_147a && leadingDigits <= 0x6_b851;
            shortfall = isFarFromOne ? halfSquare - (s * (halfSquare + series(s)) + low) : s * (f - series(s)) - low;
        }
        return exponent * LN2_HIGH - (shortfall - f);
    }

    /** About {@code (log(1 + s) - log(1 - s)) / s - 2}. */
    private static double series(double s) {
        double square = s * s;
        double fourth = square * square;
        double even = 0x1.999999997fa04p-2 + fourth * (0x1.c71c51d8e78afp-3 + fourth * 0x1.39a09d078c69fp-3);
        double odd = 0x1.5555555555593p-1
                + fourth * (0x1.2492494229359p-2 + fourth * (0x1.7466496cb03dep-3 + fourth * 0x1.2f112df3e5244p-3));
        return square * odd + fourth * even;
    }
}
