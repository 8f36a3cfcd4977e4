package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;

/**
 * The body of a fused launch: one function and then another, at the same index. It serves as whatever the second is.
 * The translator sees the classes of both, so the casts cost nothing.
 */
final class Both implements IntConsumer, Parallel.Body2, Parallel.Body3, IntToDoubleFunction, IntToLongFunction {
    private final Object body;
    private final Object rest;

    /** A body that is called only for the indices below its own size. */
    static final class Below implements IntConsumer {
        private final int size;
        private final IntConsumer body;

        Below(int size, Object body) {
            this.size = size;
            this.body = (IntConsumer) body;
        }

        @Override
        public void accept(int index) {
            if (index < size) {
                body.accept(index);
            }
        }
    }

    Both(Object body, Object rest) {
        this.body = body;
        this.rest = rest;
    }

    @Override
    public void accept(int index) {
        ((IntConsumer) body).accept(index);
        ((IntConsumer) rest).accept(index);
    }

    @Override
    public void accept(int row, int column) {
        ((Parallel.Body2) body).accept(row, column);
        ((Parallel.Body2) rest).accept(row, column);
    }

    @Override
    public void accept(int layer, int row, int column) {
        ((Parallel.Body3) body).accept(layer, row, column);
        ((Parallel.Body3) rest).accept(layer, row, column);
    }

    @Override
    public double applyAsDouble(int index) {
        ((IntConsumer) body).accept(index);
        return ((IntToDoubleFunction) rest).applyAsDouble(index);
    }

    @Override
    public long applyAsLong(int index) {
        ((IntConsumer) body).accept(index);
        return ((IntToLongFunction) rest).applyAsLong(index);
    }
}
