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
        /** The items of a group run at once and meet at barriers. One group ends before the next starts. */
        BARRIERS,
    }

    /** One thread's copy of the code and its scratch data. */
    interface Worker {
        /** Gives the worker the item that holds its ids. Called on the worker's thread. */
        void attach(WorkItem item);

        /**
         * Runs the items from {@code begin} up to {@code end} along dimension 0. If one throws, the worker's item is
         * left with its id. The loop is the worker's own, so that the JIT can compile it as one with the code.
         */
        void run(int begin, int end);

        /** The same along dimension 1. Called only for a body that has a {@link Body#direction}. */
        default void runColumn(int begin, int end) {
            throw new UnsupportedOperationException();
        }
    }

    Needs needs();

    /** Whether other threads could run items now. It may be slow to tell, so it is asked only when they are wanted. */
    default boolean admitsHelpers() {
        return true;
    }

    /** The same for every launch of this code. */
    Pace pace();

    /** What has been learnt about this code, if its workers can run columns; else null. */
    default Direction direction() {
        return null;
    }

    /** Called on the launching thread, and once a pass for each thread of the pool that takes part. */
    Worker newWorker();
}
