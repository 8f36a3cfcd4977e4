package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.executor.WorkItem;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/** Its copies lie in other class loaders, so it has no nested classes and uses only what is public. */
public final class PlainLoops implements JavaLoops {
    @Override
    public void each(IntConsumer body, WorkItem item, int begin, int end) {
        int index = begin;
        try {
            for (; index < end; index++) {
                body.accept(index);
            }
        } finally {
            item.setX(index);
        }
    }

    @Override
    public void each(Parallel.Body2 body, WorkItem item, int begin, int end) {
        int row = item.globalId(1);
        int index = begin;
        try {
            for (; index < end; index++) {
                body.accept(row, index);
            }
        } finally {
            item.setX(index);
        }
    }

    @Override
    public void each(Parallel.Body3 body, WorkItem item, int begin, int end) {
        int layer = item.globalId(2);
        int row = item.globalId(1);
        int index = begin;
        try {
            for (; index < end; index++) {
                body.accept(layer, row, index);
            }
        } finally {
            item.setX(index);
        }
    }

    @Override
    public void combine(IntToLongFunction values, int first, int count, LongBinaryOperator operator,
            long identity, long[] results, int at, int lanes) {
        if (lanes == 1) {
            long result = identity;
            for (int step = 0; step < count; step++) {
                result = operator.applyAsLong(result, values.applyAsLong(first + step));
            }
            results[at] = result;
            return;
        }
        Arrays.fill(results, at, at + lanes, identity);
        for (int done = 0; done < count; done += lanes) {
            int width = Math.min(lanes, count - done);
            for (int lane = 0; lane < width; lane++) {
                long value = values.applyAsLong(first + done + lane);
                results[at + lane] = operator.applyAsLong(results[at + lane], value);
            }
        }
    }

    @Override
    public void combine(IntToDoubleFunction values, int first, int count, DoubleBinaryOperator operator,
            double identity, double[] results, int at, int lanes) {
        if (lanes == 1) {
            double result = identity;
            for (int step = 0; step < count; step++) {
                result = operator.applyAsDouble(result, values.applyAsDouble(first + step));
            }
            results[at] = result;
            return;
        }
        Arrays.fill(results, at, at + lanes, identity);
        for (int done = 0; done < count; done += lanes) {
            int width = Math.min(lanes, count - done);
            for (int lane = 0; lane < width; lane++) {
                double value = values.applyAsDouble(first + done + lane);
                results[at + lane] = operator.applyAsDouble(results[at + lane], value);
            }
        }
    }
}
