package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.executor.WorkItem;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/**
 * The innermost loops of the Java fallback. Each function gets a copy of the implementing class to itself, in which
 * the JIT sees one callee and inlines it.
 */
public interface JavaLoops {
    /** Calls the body for a run of the item's row. If it throws, the item is left with its index. */
    void each(IntConsumer body, WorkItem item, int begin, int end);

    /** As {@link #each(IntConsumer, WorkItem, int, int)}. */
    void each(Parallel.Body2 body, WorkItem item, int begin, int end);

    /** As {@link #each(IntConsumer, WorkItem, int, int)}. */
    void each(Parallel.Body3 body, WorkItem item, int begin, int end);

    /** Combines one block of a {@link Round}: {@code count} values from {@code first} on, into its lanes. */
    void combine(IntToLongFunction values, int first, int count, LongBinaryOperator operator, long identity,
            long[] results, int at, int lanes);

    /** The same for doubles. */
    void combine(IntToDoubleFunction values, int first, int count, DoubleBinaryOperator operator, double identity,
            double[] results, int at, int lanes);
}
