package dev.kernlift;

import dev.kernlift.internal.batch.AsyncBatch;
import dev.kernlift.internal.batch.Batch;
import dev.kernlift.internal.batch.ScopedCalls;
import dev.kernlift.internal.parallel.DoubleFold;
import dev.kernlift.internal.parallel.Each1;
import dev.kernlift.internal.parallel.Each2;
import dev.kernlift.internal.parallel.Each3;
import dev.kernlift.internal.parallel.LongFold;
import dev.kernlift.internal.parallel.primitives.Doubles;
import dev.kernlift.internal.parallel.primitives.Filter;
import dev.kernlift.internal.parallel.primitives.Floats;
import dev.kernlift.internal.parallel.primitives.Ints;
import dev.kernlift.internal.parallel.primitives.Longs;
import dev.kernlift.internal.parallel.primitives.PrefixSum;
import dev.kernlift.internal.parallel.primitives.Reduction;
import dev.kernlift.internal.parallel.primitives.Sort;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/**
 * Runs lambdas and method references on the best device, falling back as a kernel does. Each method calls its function
 * once for each index from 0 up to the size, in no order and many at a time, and returns when all are done. Any thread
 * may call them, and so may the functions themselves.
 *
 * <p>If the function throws, the method throws that same exception; what other indices had stored by then stays. A
 * negative size gives {@link IllegalArgumentException}, and code that can run nowhere {@link KernliftException}.
 *
 * <p>A reduction combines its terms in an order that depends on their number alone, so that every device and Java give
 * the same bits. A result that is not a number is always {@link Double#NaN} itself.
 */
public final class Parallel {
    /** The body of a loop over two dimensions. */
    @FunctionalInterface
    public interface Body2 {
        /** Does the work for one pair of indices. */
        void accept(int row, int column);
    }

    /** The body of a loop over three dimensions. */
    @FunctionalInterface
    public interface Body3 {
        /** Does the work for one triple of indices. */
        void accept(int layer, int row, int column);
    }

    private Parallel() {
    }

    /**
     * Runs code that makes many launches, and gives exactly what running it plainly gives. Its arrays stay on the
     * device from one launch to the next, its launches are queued and fused, and the results of its reductions stay on
     * the device until the code needs them. {@link Kernlift#explain(Runnable)} names each line that forces a wait or a
     * copy.
     */
    public static void batch(Runnable code) {
        Batch.run(code);
    }

    /**
     * Starts a {@link #batch} on a daemon thread of its own. The future fails with what the code throws.
     *
     * <p>Once the future is cancelled, each launch throws {@link java.util.concurrent.CancellationException}, and a
     * long one stops early. {@code cancel} returns when no launch will store anything more. The arrays then hold the
     * results of the earlier launches, and perhaps of some work items of the one that was stopped.
     */
    public static CompletableFuture<Void> batchAsync(Runnable code) {
        return AsyncBatch.start(code);
    }

    /** These same calls on other devices than the usual ones. The text names them as {@code kernlift.device} does. */
    public static OnDevices on(String devices) {
        return ScopedCalls.of(devices);
    }

    /** Calls the body for each index below {@code size}. */
    public static void forEach(int size, IntConsumer body) {
        new Each1(size, body).execute();
    }

    /** Calls the body for each row and column. Their product may exceed an {@code int}. */
    public static void forEach(int rows, int columns, Body2 body) {
        new Each2(rows, columns, body).execute();
    }

    /** Calls the body for each layer, row and column. Their product must be below 2<sup>62</sup>. */
    public static void forEach(int layers, int rows, int columns, Body3 body) {
        new Each3(layers, rows, columns, body).execute();
    }

    /** The sum of the terms, which wraps around as {@code +} does; 0 for none. */
    public static long sumLong(int size, IntToLongFunction term) {
        return LongFold.reduce(size, 0, term, Long::sum, true);
    }

    /** The sum of the terms; 0.0 for none. */
    public static double sumDouble(int size, IntToDoubleFunction term) {
        return DoubleFold.reduce(size, 0, term, Double::sum, true);
    }

    /** The least term; {@link Long#MAX_VALUE} for none. */
    public static long minLong(int size, IntToLongFunction term) {
        return LongFold.reduce(size, Long.MAX_VALUE, term, Math::min, true);
    }

    /** The least term by {@link Math#min(double, double)}, for which NaN wins; positive infinity for none. */
    public static double minDouble(int size, IntToDoubleFunction term) {
        return DoubleFold.reduce(size, Double.POSITIVE_INFINITY, term, Math::min, true);
    }

    /** The greatest term; {@link Long#MIN_VALUE} for none. */
    public static long maxLong(int size, IntToLongFunction term) {
        return LongFold.reduce(size, Long.MIN_VALUE, term, Math::max, true);
    }

    /** The greatest term by {@link Math#max(double, double)}, for which NaN wins; negative infinity for none. */
    public static double maxDouble(int size, IntToDoubleFunction term) {
        return DoubleFold.reduce(size, Double.NEGATIVE_INFINITY, term, Math::max, true);
    }

    /**
     * Combines the terms, keeping earlier ones on the left.
     *
     * @param identity leaves any value as it is when combined with it, and is the result for no terms
     * @param operator must be associative, and need not be commutative
     */
    public static long reduceLong(int size, long identity, IntToLongFunction term, LongBinaryOperator operator) {
        return LongFold.reduce(size, identity, term, operator, false);
    }

    /**
     * Combines the terms, keeping earlier ones on the left.
     *
     * @param identity leaves any value as it is when combined with it, and is the result for no terms
     * @param operator must be associative but for rounding, and need not be commutative
     */
    public static double reduceDouble(
            int size, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator) {
        return DoubleFold.reduce(size, identity, term, operator, false);
    }

    /**
     * Reduces several values at once, such as the greatest and its index. Combines the terms, keeping earlier ones on
     * the left. On a device they must be new objects of the identity's class, or the identity itself, and that class
     * must have only primitive fields. Neither function may change an object that it is given, or give null.
     *
     * @param identity leaves any value as it is when combined with it, and is the result for no terms
     * @param operator must be associative but for rounding, and need not be commutative
     */
    public static <T> T reduce(int size, T identity, IntFunction<T> term, BinaryOperator<T> operator) {
        return new Reduction<>(size, identity, term, operator).execute();
    }

    /**
     * Stores the indices below {@code size} that pass the test, in ascending order, from the start of {@code indices}.
     * Its other elements stay as they are.
     *
     * @return their number
     * @throws ArrayIndexOutOfBoundsException if there are more than fit, after storing those that do
     */
    public static int filter(int size, IntPredicate test, int[] indices) {
        return new Filter(size, test, indices).execute();
    }

    /** Replaces each element by the sum of itself and all before it, which wraps around as {@code +} does. */
    public static void prefixSum(int[] array) {
        new PrefixSum<>(new Ints(array)).execute();
    }

    /** As {@link #prefixSum(int[])}. */
    public static void prefixSum(long[] array) {
        new PrefixSum<>(new Longs(array)).execute();
    }

    /**
     * Replaces each element by the sum of itself and all before it. The order of the additions depends on the array's
     * length alone, so every device and Java give the same bits. If no element is negative, the sums never fall.
     */
    public static void prefixSum(float[] array) {
        new PrefixSum<>(new Floats(array)).execute();
    }

    /** As {@link #prefixSum(float[])}. */
    public static void prefixSum(double[] array) {
        new PrefixSum<>(new Doubles(array)).execute();
    }

    /** Sorts into ascending order. It needs room for two more such arrays. */
    public static void sort(int[] keys) {
        new Sort(new Ints(keys)).execute();
    }

    /** As {@link #sort(int[])}. */
    public static void sort(long[] keys) {
        new Sort(new Longs(keys)).execute();
    }

    /** Sorts as {@link java.util.Arrays#sort(float[])} does: -0.0 comes before 0.0, and NaN last. */
    public static void sort(float[] keys) {
        new Sort(new Floats(keys)).execute();
    }

    /** As {@link #sort(float[])}. */
    public static void sort(double[] keys) {
        new Sort(new Doubles(keys)).execute();
    }

    /**
     * Sorts the keys, and moves each value with its key. Equal keys keep their order.
     *
     * @throws IllegalArgumentException if the arrays differ in length
     */
    public static void sort(int[] keys, int[] values) {
        new Sort(new Ints(keys), values).execute();
    }

    /** As {@link #sort(int[], int[])}. */
    public static void sort(long[] keys, int[] values) {
        new Sort(new Longs(keys), values).execute();
    }

    /** As {@link #sort(int[], int[])}, in the order of {@link #sort(float[])}. All NaNs count as equal. */
    public static void sort(float[] keys, int[] values) {
        new Sort(new Floats(keys), values).execute();
    }

    /** As {@link #sort(float[], int[])}. */
    public static void sort(double[] keys, int[] values) {
        new Sort(new Doubles(keys), values).execute();
    }
}
