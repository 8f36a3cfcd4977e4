package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.executor.PrivateCopy;
import dev.kernlift.internal.executor.WorkItem;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/** Its copies lie in other class loaders, so it has no nested classes and uses only what is public. */
public final class PlainLoops implements JavaLoops {
    /** A store for each value would slow a sum that waits for memory, so a lane takes so many at a time. */
    private static final int ROWS = 2;
    private static final Object KNOWN = PrivateCopy.constantOf(PlainLoops.class);
    /** The {@link Loop#shortDepth} that this copy is for, or 0. */
    private static final int DEPTH = KNOWN == null ? 0 : (Integer) KNOWN;

    @Override
    public void each(IntConsumer body, WorkItem item, int count) {
        int index = item.globalId(0);
        try {
            for (int end = index + count; index < end; index++) {
                body.accept(index);
            }
        } finally {
            item.setGlobalId(0, index);
        }
    }

    @Override
    public void each(Parallel.Body2 body, WorkItem item, int count) {
        int columns = item.grid().globalSize(0);
        int row = item.globalId(1);
        int column = item.globalId(0);
        try {
            for (int left = count; left > 0; row++, column = 0) {
                int end = left < columns - column ? column + left : columns;
                for (left -= end - column; column < end; column++) {
                    body.accept(row, column);
                }
            }
        } finally {
            item.setGlobalIds(column, row, 0);
        }
    }

    @Override
    public void each(Parallel.Body3 body, WorkItem item, int count) {
        int columns = item.grid().globalSize(0);
        int layer = item.globalId(2);
        int row = item.globalId(1);
        int column = item.globalId(0);
        try {
            for (int left = count; left > 0; row++, column = 0) {
                int end = left < columns - column ? column + left : columns;
                for (left -= end - column; column < end; column++) {
                    body.accept(layer, row, column);
                }
            }
        } finally {
            item.setGlobalIds(column, row, layer);
        }
    }

    @Override
    public void store(IntToLongFunction values, LongBinaryOperator operator, long identity, int begin, int end,
            long[] results) {
        for (int index = begin; index < end; index++) {
            results[index] = operator.applyAsLong(identity, values.applyAsLong(index));
        }
    }

    @Override
    public void store(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin, int end,
            double[] results) {
        for (int index = begin; index < end; index++) {
            results[index] = operator.applyAsDouble(identity, values.applyAsDouble(index));
        }
    }

    @Override
    public long foldLongs(IntToLongFunction values, LongBinaryOperator operator, long identity, int begin, int end) {
        long result = identity;
        for (int index = begin; index < end; index++) {
            result = operator.applyAsLong(result, values.applyAsLong(index));
        }
        return result;
    }

    @Override
    public double foldDoubles(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin,
            int end) {
        double result = identity;
        for (int index = begin; index < end; index++) {
            result = operator.applyAsDouble(result, values.applyAsDouble(index));
        }
        return result;
    }

    @Override
    public long foldLongRuns(IntToLongFunction values, LongBinaryOperator operator, long identity, int begin,
            int end, int depth) {
        int length = DEPTH > 0 ? DEPTH : depth;
        int rest = end - (end - begin) % length;
        long result = identity;
        for (int first = begin; first < rest; first += length) {
            long run = identity;
            for (int row = 0; row < length; row++) {
                run = operator.applyAsLong(run, values.applyAsLong(first + row));
            }
            result = operator.applyAsLong(result, run);
        }
        return rest == end ? result
                : operator.applyAsLong(result, foldLongs(values, operator, identity, rest, end));
    }

    @Override
    public double foldDoubleRuns(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin,
            int end, int depth) {
        int length = DEPTH > 0 ? DEPTH : depth;
        int rest = end - (end - begin) % length;
        double result = identity;
        for (int first = begin; first < rest; first += length) {
            double run = identity;
            for (int row = 0; row < length; row++) {
                run = operator.applyAsDouble(run, values.applyAsDouble(first + row));
            }
            result = operator.applyAsDouble(result, run);
        }
        return rest == end ? result
                : operator.applyAsDouble(result, foldDoubles(values, operator, identity, rest, end));
    }

    @Override
    public <T> T foldObjects(IntFunction<T> values, BinaryOperator<T> operator, int begin, int end) {
        T result = Objects.requireNonNull(values.apply(begin), "a term is null");
        for (int index = begin + 1; index < end; index++) {
            T value = Objects.requireNonNull(values.apply(index), "a term is null");
            result = Objects.requireNonNull(operator.apply(result, value), "the operator gave null");
        }
        return result;
    }

    @Override
    public int mask(IntPredicate test, int begin, int count) {
        int bits = 0;
        for (int bit = 0; bit < count; bit++) {
            bits |= (test.test(begin + bit) ? 1 : 0) << bit;
        }
        return bits;
    }

    @Override
    public double foldLanes(IntToDoubleFunction values, DoubleBinaryOperator operator, double identity, int begin,
            int end, int depth) {
        double result = identity;
        int index = begin;
        for (; DEPTH > 0 && end - index >= DEPTH * LANES; index += DEPTH * LANES) {
            for (int lane = 0; lane < LANES; lane++) {
                double sum = identity;
                for (int row = 0; row < DEPTH; row++) {
                    sum = operator.applyAsDouble(sum, values.applyAsDouble(index + row * LANES + lane));
                }
                result = operator.applyAsDouble(result, sum);
            }
        }
        if (index == end) {
            return result;
        }
        double[] lanes = new double[LANES];
        Arrays.fill(lanes, identity);
        while (index < end) {
            int blockEnd = index + Math.min(end - index, depth * LANES);
            for (; blockEnd - index >= ROWS * LANES; index += ROWS * LANES) {
                for (int lane = 0; lane < LANES; lane++) {
                    double sum = lanes[lane];
                    for (int row = 0; row < ROWS; row++) {
                        sum = operator.applyAsDouble(sum, values.applyAsDouble(index + row * LANES + lane));
                    }
                    lanes[lane] = sum;
                }
            }
            for (; index < blockEnd; index++) {
                int lane = index & LANES - 1;
                lanes[lane] = operator.applyAsDouble(lanes[lane], values.applyAsDouble(index));
            }
            for (int lane = 0; lane < LANES; lane++) {
                result = operator.applyAsDouble(result, lanes[lane]);
                lanes[lane] = identity;
            }
        }
        return result;
    }
}
