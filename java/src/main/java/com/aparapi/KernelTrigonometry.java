package com.aparapi;

/** A kernel's functions of angles, under the same rules as {@link KernelMath}. */
abstract class KernelTrigonometry extends KernelMath {
    /** An angle in degrees, in radians. */
    protected double toRadians(double x) {
        return Math.toRadians(x);
    }

    /** An angle in degrees, in radians. */
    protected float toRadians(float x) {
        return (float) Math.toRadians(x);
    }

    /** An angle in radians, in degrees. */
    protected double toDegrees(double x) {
        return Math.toDegrees(x);
    }

    /** An angle in radians, in degrees. */
    protected float toDegrees(float x) {
        return (float) Math.toDegrees(x);
    }

    /** The sine of an angle in radians. */
    protected double sin(double x) {
        return Math.sin(x);
    }

    /** The sine of an angle in radians. */
    protected float sin(float x) {
        return (float) Math.sin(x);
    }

    /** The cosine of an angle in radians. */
    protected double cos(double x) {
        return Math.cos(x);
    }

    /** The cosine of an angle in radians. */
    protected float cos(float x) {
        return (float) Math.cos(x);
    }

    /** The tangent of an angle in radians. */
    protected double tan(double x) {
        return Math.tan(x);
    }

    /** The tangent of an angle in radians. */
    protected float tan(float x) {
        return (float) Math.tan(x);
    }

    /** The angle, in radians, whose sine is {@code x}. */
    protected double asin(double x) {
        return Math.asin(x);
    }

    /** The angle, in radians, whose sine is {@code x}. */
    protected float asin(float x) {
        return (float) Math.asin(x);
    }

    /** The angle, in radians, whose cosine is {@code x}. */
    protected double acos(double x) {
        return Math.acos(x);
    }

    /** The angle, in radians, whose cosine is {@code x}. */
    protected float acos(float x) {
        return (float) Math.acos(x);
    }

    /** The angle, in radians, whose tangent is {@code x}. */
    protected double atan(double x) {
        return Math.atan(x);
    }

    /** The angle, in radians, whose tangent is {@code x}. */
    protected float atan(float x) {
        return (float) Math.atan(x);
    }

    /** The angle of the point (x, y), in radians. */
    protected double atan2(double y, double x) {
        return Math.atan2(y, x);
    }

    /** The angle of the point (x, y), in radians. */
    protected float atan2(float y, float x) {
        return (float) Math.atan2(y, x);
    }

    /** The hyperbolic sine. */
    protected double sinh(double x) {
        return Math.sinh(x);
    }

    /** The hyperbolic sine. */
    protected float sinh(float x) {
        return (float) Math.sinh(x);
    }

    /** The hyperbolic cosine. */
    protected double cosh(double x) {
        return Math.cosh(x);
    }

    /** The hyperbolic cosine. */
    protected float cosh(float x) {
        return (float) Math.cosh(x);
    }

    /** The hyperbolic tangent. */
    protected double tanh(double x) {
        return Math.tanh(x);
    }

    /** The hyperbolic tangent. */
    protected float tanh(float x) {
        return (float) Math.tanh(x);
    }

    /** The sine of {@code x * Math.PI}. */
    protected double sinpi(double x) {
        return Math.sin(x * Math.PI);
    }

    /** The sine of {@code x * Math.PI}. */
    protected float sinpi(float x) {
        return (float) Math.sin(x * Math.PI);
    }

    /** The cosine of {@code x * Math.PI}. */
    protected double cospi(double x) {
        return Math.cos(x * Math.PI);
    }

    /** The cosine of {@code x * Math.PI}. */
    protected float cospi(float x) {
        return (float) Math.cos(x * Math.PI);
    }

    /** The tangent of {@code x * Math.PI}. */
    protected double tanpi(double x) {
        return Math.tan(x * Math.PI);
    }

    /** The tangent of {@code x * Math.PI}. */
    protected float tanpi(float x) {
        return (float) Math.tan(x * Math.PI);
    }

    /** {@code asin(x) / Math.PI}. */
    protected double asinpi(double x) {
        return Math.asin(x) / Math.PI;
    }

    /** {@code asin(x) / Math.PI}. */
    protected float asinpi(float x) {
        return (float) (Math.asin(x) / Math.PI);
    }

    /** {@code acos(x) / Math.PI}. */
    protected double acospi(double x) {
        return Math.acos(x) / Math.PI;
    }

    /** {@code acos(x) / Math.PI}. */
    protected float acospi(float x) {
        return (float) (Math.acos(x) / Math.PI);
    }

    /** {@code atan(x) / Math.PI}. */
    protected double atanpi(double x) {
        return Math.atan(x) / Math.PI;
    }

    /** {@code atan(x) / Math.PI}. */
    protected float atanpi(float x) {
        return (float) (Math.atan(x) / Math.PI);
    }

    /** {@code atan2(y, x) / Math.PI}. */
    protected double atan2pi(double y, double x) {
        return Math.atan2(y, x) / Math.PI;
    }

    /** {@code atan2(y, x) / Math.PI}. */
    protected float atan2pi(float y, double x) {
        return (float) (Math.atan2(y, x) / Math.PI);
    }
}
