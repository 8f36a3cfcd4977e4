package dev.kernlift.internal.executor;

/** The code that the Java executors run for each work item. */
public interface Body {
    /** What the items need of the threads that run them, from the least to the most. */
    enum Needs {
        /** Nothing: any thread may run any item. */
        NOTHING,
        /** Two items with the same local id never run at once, for they may share a slot of some array. */
        OWN_POSITION,
        /** No two items run at once. */
        ONE_THREAD,
        /** The items of a group run at once, for one may wait until another has done something. */
        THREAD_EACH,
        /** Both that and {@link #OWN_POSITION}. */
        THREAD_EACH_POSITION,
        /** The items of a group run at once and meet at barriers. One group ends before the next starts. */
        BARRIERS,
    }

    /** One thread's copy of the code and its scratch data. */
    interface Worker {
        /**
         * Runs so many items in the body's {@link Body#order}, from the given one on and all with its outermost id. If
         * one throws, {@code item} is left with its ids, and else with any. The loop is the worker's own, so that the
         * JIT can compile it as one with the code.
         */
        void run(WorkItem item, int count);

        /**
         * As {@link #run}, for the item's position in so many groups along dimension 0. Only a body that needs
         * {@link Needs#OWN_POSITION} is asked.
         */
        default void runAcrossGroups(WorkItem item, int count) {
            throw new UnsupportedOperationException();
        }

        /** Says that the running item is about to wait at a barrier. */
        default void pause() {
        }

        /** Says that the wait is over. */
        default void resume() {
        }
    }

    Needs needs();

    /** Whether other threads could run items now. It may be slow to tell, so it is asked only when they are wanted. */
    default boolean admitsHelpers() {
        return true;
    }

    /** For a body with barriers, whether the items must run on the launching thread, and wait for nothing else. */
    default boolean mustTakeTurns() {
        return false;
    }

    /** Whether the items seem to store only to the slots of their positions. It bears on speed alone. */
    default boolean storesToSlotsOnly() {
        return false;
    }

    /** The same for every launch of this code. */
    Pace pace();

    /** Only a body that needs {@link Needs#NOTHING} may have another. */
    default Order order() {
        return Order.XYZ;
    }

    /** Called on the launching thread, and once a pass for each thread of the pool that takes part. */
    Worker newWorker();
}
