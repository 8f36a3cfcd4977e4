package com.aparapi;

/**
 * A kernel's arithmetic, powers and logarithms. The bodies here define the answers on every device: they are those of
 * {@link Math}, and a float version rounds the double result. None is final, as older programs declare their own.
 */
abstract class KernelMath extends KernelIds {
    private static final double LN_2 = 0.6931471805599453;

    /** The absolute value. */
    protected int abs(int x) {
        return Math.abs(x);
    }

    /** The absolute value. */
    protected long abs(long x) {
        return Math.abs(x);
    }

    /** The absolute value. */
    protected float abs(float x) {
        return Math.abs(x);
    }

    /** The absolute value. */
    protected double abs(double x) {
        return Math.abs(x);
    }

    /** The smaller value. */
    protected int min(int a, int b) {
        return Math.min(a, b);
    }

    /** The smaller value. */
    protected long min(long a, long b) {
        return Math.min(a, b);
    }

    /** The smaller value, or NaN if either is NaN. */
    protected float min(float a, float b) {
        return Math.min(a, b);
    }

    /** The smaller value, or NaN if either is NaN. */
    protected double min(double a, double b) {
        return Math.min(a, b);
    }

    /** The larger value. */
    protected int max(int a, int b) {
        return Math.max(a, b);
    }

    /** The larger value. */
    protected long max(long a, long b) {
        return Math.max(a, b);
    }

    /** The larger value, or NaN if either is NaN. */
    protected float max(float a, float b) {
        return Math.max(a, b);
    }

    /** The larger value, or NaN if either is NaN. */
    protected double max(double a, double b) {
        return Math.max(a, b);
    }

    /** The largest whole number that is not above {@code x}. */
    protected double floor(double x) {
        return Math.floor(x);
    }

    /** The largest whole number that is not above {@code x}. */
    protected float floor(float x) {
        return (float) Math.floor(x);
    }

    /** The smallest whole number that is not below {@code x}. */
    protected double ceil(double x) {
        return Math.ceil(x);
    }

    /** The smallest whole number that is not below {@code x}. */
    protected float ceil(float x) {
        return (float) Math.ceil(x);
    }

    /** The nearest whole number; a tie goes to the even one. */
    protected double rint(double x) {
        return Math.rint(x);
    }

    /** The nearest whole number; a tie goes to the even one. */
    protected float rint(float x) {
        return (float) Math.rint(x);
    }

    /** The nearest whole number; a tie goes up. */
    protected long round(double x) {
        return Math.round(x);
    }

    /** The nearest whole number; a tie goes up. */
    protected int round(float x) {
        return Math.round(x);
    }

    /** What is left of {@code x} after the nearest multiple of {@code y}. */
    @SuppressWarnings("checkstyle:MethodName")
    protected double IEEEremainder(double x, double y) {
        return Math.IEEEremainder(x, y);
    }

    /** What is left of {@code x} after the nearest multiple of {@code y}. */
    @SuppressWarnings("checkstyle:MethodName")
    protected float IEEEremainder(float x, float y) {
        return (float) Math.IEEEremainder(x, y);
    }

    /** {@code a * b + c}, rounded twice. */
    protected double mad(double a, double b, double c) {
        return a * b + c;
    }

    /** {@code a * b + c}, rounded twice. */
    protected float mad(float a, float b, float c) {
        return a * b + c;
    }

    /** {@code a * b + c}, rounded once. */
    protected double fma(double a, double b, double c) {
        return Math.fma(a, b, c);
    }

    /** {@code a * b + c}, rounded once. */
    protected float fma(float a, float b, float c) {
        return Math.fma(a, b, c);
    }

    /** The neighbour of {@code x} on the side of {@code towards}. */
    protected double nextAfter(double x, double towards) {
        return Math.nextAfter(x, towards);
    }

    /** The neighbour of {@code x} on the side of {@code towards}. */
    protected float nextAfter(float x, float towards) {
        return Math.nextAfter(x, towards);
    }

    /** The square root. */
    protected double sqrt(double x) {
        return Math.sqrt(x);
    }

    /** The square root. */
    protected float sqrt(float x) {
        return (float) Math.sqrt(x);
    }

    /** One over the square root. */
    protected double rsqrt(double x) {
        return 1 / Math.sqrt(x);
    }

    /** One over the square root. */
    protected float rsqrt(float x) {
        return (float) (1 / Math.sqrt(x));
    }

    /** The cube root. */
    protected double cbrt(double x) {
        return Math.cbrt(x);
    }

    /** The cube root. */
    protected float cbrt(float x) {
        return (float) Math.cbrt(x);
    }

    /** The length of the vector (x, y), without overflow on the way. */
    protected double hypot(double x, double y) {
        return Math.hypot(x, y);
    }

    /** The length of the vector (x, y), without overflow on the way. */
    protected float hypot(float x, float y) {
        return (float) Math.hypot(x, y);
    }

    /** {@code x} to the power {@code y}. */
    protected double pow(double x, double y) {
        return Math.pow(x, y);
    }

    /** {@code x} to the power {@code y}. */
    protected float pow(float x, float y) {
        return (float) Math.pow(x, y);
    }

    /** e to the power {@code x}. */
    protected double exp(double x) {
        return Math.exp(x);
    }

    /** e to the power {@code x}. */
    protected float exp(float x) {
        return (float) Math.exp(x);
    }

    /** 2 to the power {@code x}. */
    protected double exp2(double x) {
        return Math.pow(2, x);
    }

    /** 2 to the power {@code x}. */
    protected float exp2(float x) {
        return (float) Math.pow(2, x);
    }

    /** 10 to the power {@code x}. */
    protected double exp10(double x) {
        return Math.pow(10, x);
    }

    /** 10 to the power {@code x}. */
    protected float exp10(float x) {
        return (float) Math.pow(10, x);
    }

    /** {@code exp(x) - 1}, accurate near 0. */
    protected double expm1(double x) {
        return Math.expm1(x);
    }

    /** {@code exp(x) - 1}, accurate near 0. */
    protected float expm1(float x) {
        return (float) Math.expm1(x);
    }

    /** The natural logarithm. */
    protected double log(double x) {
        return Math.log(x);
    }

    /** The natural logarithm. */
    protected float log(float x) {
        return (float) Math.log(x);
    }

    /** The logarithm to base 2. */
    protected double log2(double x) {
        return Math.log(x) / LN_2;
    }

    /** The logarithm to base 2. */
    protected float log2(float x) {
        return (float) (Math.log(x) / LN_2);
    }

    /** The logarithm to base 10. */
    protected double log10(double x) {
        return Math.log10(x);
    }

    /** The logarithm to base 10. */
    protected float log10(float x) {
        return (float) Math.log10(x);
    }

    /** {@code log(1 + x)}, accurate near 0. */
    protected double log1p(double x) {
        return Math.log1p(x);
    }

    /** {@code log(1 + x)}, accurate near 0. */
    protected float log1p(float x) {
        return (float) Math.log1p(x);
    }

    /** The number of bits that are set. */
    protected int popcount(int bits) {
        return Integer.bitCount(bits);
    }

    /** The number of bits that are set. */
    protected long popcount(long bits) {
        return Long.bitCount(bits);
    }

    /** The number of zeros above the highest set bit. */
    protected int clz(int bits) {
        return Integer.numberOfLeadingZeros(bits);
    }

    /** The number of zeros above the highest set bit. */
    protected long clz(long bits) {
        return Long.numberOfLeadingZeros(bits);
    }
}
