package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.Grid;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicReference;

/** One {@link Round} of a reduction. A work item on a device takes a lane of a block, and one in Java a whole block. */
abstract class Fold extends Loop {
    /** Up to this many values cost less to fetch and combine than a launch does. */
    private static final int FEW = 8192;

    final Round round;
    private Fold next;
    private Fold previous;

    Fold(Round round) {
        this.round = round;
    }

    /** The array that takes a value from each work item. */
    abstract Object results();

    /** The same reduction's next round, which reads {@link #results}. */
    abstract Fold followedBy(Round later);

    /** Null for the first round. */
    final Fold previous() {
        return previous;
    }

    /** Whether Java should take the reduction from here. A user's operator may read arrays that are on the device. */
    final boolean belongsOnHost() {
        Fold first = this;
        while (first.previous != null) {
            first = first.previous;
        }
        return first.round.lanes > 1 && round.count <= FEW;
    }

    /** Runs this round and the later ones, and gives the last, whose first result is the answer. */
    final Fold runAll() {
        Round second = round.second();
        Fold last = second.depth > 1 ? append(second) : this;
        last = last.round.results() > 1 ? last.append(last.round.last()) : last;
        Call.execute(this);
        return last;
    }

    @Override
    final Fold next() {
        return next;
    }

    @Override
    final int[] range() {
        return new int[] {round.lanes, round.blocks};
    }

    @Override
    final Grid gridInJava() {
        return gridOf(round.blocks);
    }

    @Override
    final String indicesOf(int[] ids) {
        return null;
    }

    private Fold append(Round later) {
        next = followedBy(later);
        next.previous = this;
        return next;
    }

    /** Keeps one large array between reductions, since clearing a new one takes longer than a GPU's whole launch. */
    static final class Spare<T> {
        private final AtomicReference<T> idle = new AtomicReference<>();
        private final Class<T> type;

        Spare(Class<T> type) {
            this.type = type;
        }

        /** An array of at least this length, with any contents. */
        T take(int length) {
            T array = length > FEW ? idle.getAndSet(null) : null;
            return array != null && Array.getLength(array) >= length
                    ? array : type.cast(Array.newInstance(type.getComponentType(), length));
        }

        void giveBack(T array) {
            if (Array.getLength(array) > FEW) {
                idle.set(array);
            }
        }
    }
}
