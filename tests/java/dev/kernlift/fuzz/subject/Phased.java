package dev.kernlift.fuzz.subject;

import java.util.List;

/** A subject with barriers under branches and in loops. Its steps are the parts that {@code run()} comes to. */
public interface Phased extends Subject {
    /** Each part that a work item runs, in order: its number, and the counter that it is given. */
    List<int[]> plan();

    /** Runs one part. Its name keeps it out of the stacks that are compared. */
    void run(int part, int counter, int globalId, int localId);

    @Override
    default int steps() {
        return plan().size();
    }

    @Override
    default void item(int step, int x, int y, int z) {
        run(plan().get(step)[0], plan().get(step)[1], x, x % groupSize());
    }
}
