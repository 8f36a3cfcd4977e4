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
    /** It may be another of these. The translator would make a loop of such a call if it came last. */
    private final Object earlier;
    private final Object body;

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

    Both(Object earlier, Object body) {
        this.earlier = earlier;
        this.body = body;
    }

    @Override
    public void accept(int index) {
        ((IntConsumer) earlier).accept(index);
        ((IntConsumer) body).accept(index);
    }

    @Override
    public void accept(int row, int column) {
        ((Parallel.Body2) earlier).accept(row, column);
        ((Parallel.Body2) body).accept(row, column);
    }

    @Override
    public void accept(int layer, int row, int column) {
        ((Parallel.Body3) earlier).accept(layer, row, column);
        ((Parallel.Body3) body).accept(layer, row, column);
    }

    @Override
    public double applyAsDouble(int index) {
        ((IntConsumer) earlier).accept(index);
        return ((IntToDoubleFunction) body).applyAsDouble(index);
    }

    @Override
    public long applyAsLong(int index) {
        ((IntConsumer) earlier).accept(index);
        return ((IntToLongFunction) body).applyAsLong(index);
    }
}
