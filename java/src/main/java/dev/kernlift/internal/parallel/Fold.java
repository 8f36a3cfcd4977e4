package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicReference;

/** One {@link Round} of a reduction. A work item takes a lane of a block; in Java, all that go into a stored result. */
abstract class Fold extends Loop {
    /** The host combines this many values in a call, so that the JIT compiles that loop within a few reductions. */
    static final int RUN = 16;
    /** With one lane and longer runs, a GPU needs the cache that local memory would take. */
    private static final int DEEPEST_IN_ORDER = 16;
    /** From this depth on, Java is quicker going along the rows than down each lane. */
    private static final int LONG_LANE = 9;

    final Round round;
    /** The round whose results it stores: its own, or in groups the next. */
    final Round stored;
    /** Whether the operator is Kernlift's. A user's may read arrays that are on the device. */
    final boolean isBuiltIn;

    Fold(Round round, Round stored, boolean isBuiltIn) {
        this.round = round;
        this.stored = stored;
        this.isBuiltIn = isBuiltIn;
    }

    /** The array that takes the values of {@link #stored}. It cannot run until this has been called. */
    abstract Object results();

    /** Has it store in an array of {@link #resultType} that is long enough, in place of its own. */
    abstract void storeIn(Object array);

    abstract Class<?> resultType();

    /** The boxed result for no terms. */
    abstract Object identity();

    /** The same reduction's round after {@link #stored}. */
    abstract Fold following();

    /** The same functions in another round, which stores its own results or those of the next. */
    abstract Fold withRounds(Round own, Round storing);

    /** As {@link Round#flattened}. */
    final Fold withOneTermEach() {
        Round flat = round.flattened();
        return withRounds(flat, flat);
    }

    /** In Java, the results of a first round of depth 1. */
    abstract void storeTerms(JavaLoops loops, int begin, int end);

    /** In Java, one result of a later round, from the values of {@link #round} that go into it. */
    abstract void storeResult(JavaLoops loops, int result, int begin, int end);

    /** Whether a plain loop over the values that go into a result gives the same as the two rounds do. */
    abstract boolean isPlain();

    /** Whether it stores a long first round. Mostly a form that stores the next round runs in its place. */
    final boolean isLarge() {
        return stored.number == 1 && stored.items() > Round.GROUP;
    }

    /** Whether the results are so few that the host combines them sooner than another launch would. */
    final boolean endsHere() {
        return stored.results() == 1 || isBuiltIn && stored.number > 1;
    }

    @Override
    final Fold next() {
        return endsHere() ? null : following();
    }

    @Override
    final Fold inGroups() {
        return round.number == 1 && (round.lanes > 1 || round.depth <= DEEPEST_IN_ORDER)
                ? withRounds(round, round.next()) : null;
    }

    /** Only few terms keep a round of their own, of depth 1, since each may be slow and deserve a thread. */
    @Override
    final Fold forJava() {
        Round second = round.next();
        boolean joins = round.number == 1 && (round.depth > 1 || ThreadPool.isFilledBy(second.blocks));
        Fold fold = joins ? withRounds(round, second) : this;
        fold.results();
        return fold;
    }

    @Override
    final int shortDepth() {
        return !isPlain() && round.depth < (round.lanes == 1 ? LONG_DEPTH : LONG_LANE) ? round.depth : 0;
    }

    @Override
    final void runInJava(JavaLoops loops, WorkItem item, int count) {
        int first = item.globalId(0);
        if (stored.number == 1) {
            storeTerms(loops, first, first + count);
            return;
        }
        long span = stored == round ? round.depth : (long) round.depth * Round.GROUP;
        for (int result = first; result < first + count; result++) {
            storeResult(loops, result, (int) (result * span), (int) Math.min(round.count, (result + 1) * span));
        }
    }

    @Override
    final int[] range() {
        return new int[] {round.lanes, stored == round ? round.blocks : stored.blocks * (Round.GROUP / round.lanes)};
    }

    @Override
    final int[] group() {
        return stored == round ? null : new int[] {round.lanes, Round.GROUP / round.lanes};
    }

    @Override
    final Grid gridInJava() {
        return gridOf(stored.results());
    }

    @Override
    final String indicesOf(int[] ids) {
        return null;
    }

    /**
     * Keeps one large array between reductions, since clearing a new one takes as long as a CPU's launch. A full
     * collection may take it: G1 does not move such an array, so it could split the heap's free space.
     */
    static final class Spare<T> {
        private final AtomicReference<WeakReference<T>> idle = new AtomicReference<>();
        private final Class<T> type;

        Spare(Class<T> type) {
            this.type = type;
        }

        /** An array of at least this length, with any contents. */
        T take(int length) {
            WeakReference<T> kept = idle.getAndSet(null);
            T array = kept == null ? null : kept.get();
            return array != null && Array.getLength(array) >= length
                    ? array : type.cast(Array.newInstance(type.getComponentType(), length));
        }

        void giveBack(T array) {
            idle.set(new WeakReference<>(array));
        }
    }
}
