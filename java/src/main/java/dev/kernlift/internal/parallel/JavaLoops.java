package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.executor.WorkItem;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/**
 * The innermost loops of the Java fallback. Each function gets a copy of the implementing class to itself, in which
 * the JIT sees one callee and inlines it.
 */
public interface JavaLoops {
    /** Of a first {@link Round} whose operator is Kernlift's. */
    int LANES = 32;

    /** Calls the body for so many items of a layer. If it throws, the item is left with its indices. */
    void each(IntConsumer body, WorkItem item, int count);

    /** As {@link #each(IntConsumer, WorkItem, int)}. */
    void each(Parallel.Body2 body, WorkItem item, int count);

    /** As {@link #each(IntConsumer, WorkItem, int)}. */
    void each(Parallel.Body3 body, WorkItem item, int count);

    /** Stores each value, combined with the identity, at its own index. */
    void store(IntToLongFunction values, LongBinaryOperator operator, long identity, int begin, int end,
            long[] results);

    /** The same for doubles. */
    void store(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin, int end,
            double[] results);

    /** Combines the values from left to right. */
    long foldLongs(IntToLongFunction values, LongBinaryOperator operator, long identity, int begin, int end);

    /** The same for doubles. */
    double foldDoubles(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin, int end);

    /** Combines the values as a {@link Round} of one lane does, and its results from left to right. */
    long foldLongRuns(IntToLongFunction values, LongBinaryOperator operator, long identity, int begin, int end,
            int depth);

    /** The same for doubles. */
    double foldDoubleRuns(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin,
            int end, int depth);

    /** Combines at least one object from left to right. */
    <T> T foldObjects(IntFunction<T> values, BinaryOperator<T> operator, int begin, int end);

    /** Tests up to 32 indices, and gives a bit for each that passes. */
    int mask(IntPredicate test, int begin, int count);

    /** As {@link #foldDoubleRuns}, with {@link #LANES} lanes. Needs: one of Kernlift's operators. */
    double foldLanes(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin, int end,
            int depth);
}
