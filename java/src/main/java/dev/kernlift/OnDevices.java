package dev.kernlift;

import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/** The calls of {@link Parallel}, on the devices that {@link Parallel#on} was given. Safe for any number of threads. */
public interface OnDevices {
    /** As {@link Parallel#forEach(int, IntConsumer)}. */
    void forEach(int size, IntConsumer body);

    /** As {@link Parallel#forEach(int, int, Parallel.Body2)}. */
    void forEach(int rows, int columns, Parallel.Body2 body);

    /** As {@link Parallel#forEach(int, int, int, Parallel.Body3)}. */
    void forEach(int layers, int rows, int columns, Parallel.Body3 body);

    /** As {@link Parallel#sumLong}. */
    long sumLong(int size, IntToLongFunction term);

    /** As {@link Parallel#sumDouble}. */
    double sumDouble(int size, IntToDoubleFunction term);

    /** As {@link Parallel#minLong}. */
    long minLong(int size, IntToLongFunction term);

    /** As {@link Parallel#minDouble}. */
    double minDouble(int size, IntToDoubleFunction term);

    /** As {@link Parallel#maxLong}. */
    long maxLong(int size, IntToLongFunction term);

    /** As {@link Parallel#maxDouble}. */
    double maxDouble(int size, IntToDoubleFunction term);

    /** As {@link Parallel#reduceLong}. */
    long reduceLong(int size, long identity, IntToLongFunction term, LongBinaryOperator operator);

    /** As {@link Parallel#reduceDouble}. */
    double reduceDouble(int size, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator);

    /** As {@link Parallel#reduce}. */
    <T> T reduce(int size, T identity, IntFunction<T> term, BinaryOperator<T> operator);

    /** As {@link Parallel#filter}. */
    int filter(int size, IntPredicate test, int[] indices);

    /** As {@link Parallel#prefixSum(int[])}. */
    void prefixSum(int[] array);

    /** As {@link Parallel#prefixSum(long[])}. */
    void prefixSum(long[] array);

    /** As {@link Parallel#prefixSum(float[])}. */
    void prefixSum(float[] array);

    /** As {@link Parallel#prefixSum(double[])}. */
    void prefixSum(double[] array);

    /** As {@link Parallel#sort(int[])}. */
    void sort(int[] keys);

    /** As {@link Parallel#sort(long[])}. */
    void sort(long[] keys);

    /** As {@link Parallel#sort(float[])}. */
    void sort(float[] keys);

    /** As {@link Parallel#sort(double[])}. */
    void sort(double[] keys);

    /** As {@link Parallel#sort(int[], int[])}. */
    void sort(int[] keys, int[] values);

    /** As {@link Parallel#sort(long[], int[])}. */
    void sort(long[] keys, int[] values);

    /** As {@link Parallel#sort(float[], int[])}. */
    void sort(float[] keys, int[] values);

    /** As {@link Parallel#sort(double[], int[])}. */
    void sort(double[] keys, int[] values);

    /** As {@link Parallel#batch}. Calls of {@code Parallel} inside it run on these devices too. */
    void batch(Runnable code);

    /** As {@link Parallel#batchAsync}. */
    CompletableFuture<Void> batchAsync(Runnable code);
}
