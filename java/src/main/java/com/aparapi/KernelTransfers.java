package com.aparapi;

/**
 * A kernel's {@code put} and {@code get}. They return the kernel, so that calls chain. They ignore an array that the
 * kernel does not use, and do nothing in implicit mode or for a kernel that runs in Java.
 */
abstract class KernelTransfers extends KernelAtomics {
    abstract Kernel markForUpload(Object array);

    abstract Kernel download(Object array);

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(boolean[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(boolean[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(boolean[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(byte[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(byte[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(byte[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(char[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(char[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(char[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(short[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(short[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(short[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(int[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(int[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(int[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(long[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(long[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(long[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(float[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(float[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(float[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(double[] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(double[][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, has the next execute upload the array. */
    public Kernel put(double[][][] array) {
        return markForUpload(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(boolean[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(boolean[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(boolean[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(byte[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(byte[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(byte[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(char[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(char[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(char[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(short[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(short[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(short[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(int[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(int[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(int[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(long[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(long[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(long[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(float[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(float[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(float[][][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(double[] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(double[][] array) {
        return download(array);
    }

    /** In explicit mode, downloads the array now. */
    public Kernel get(double[][][] array) {
        return download(array);
    }
}
