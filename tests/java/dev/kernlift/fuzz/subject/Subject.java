package dev.kernlift.fuzz.subject;

import java.util.Arrays;

/** A generated kernel. Its {@code run()} only calls {@link #item}, so that plain Java can do the same work. */
public interface Subject {
    /** One work item's share of one step. */
    interface Item {
        void run(int step, int x, int y, int z);
    }

    /** How many different inputs {@link #prepare} can set up. */
    int rounds();

    /** Sets every field for a launch. The result depends on the round alone. */
    void prepare(int round);

    /** The global size in each dimension. */
    int[] sizes();

    /** The size that the groups must have, or 0 if the kernel has no barriers. */
    default int groupSize() {
        return 0;
    }

    /** With barriers, the stretches between them; otherwise the passes. */
    default int steps() {
        return 1;
    }

    void item(int step, int x, int y, int z);

    /** Makes a work item do nothing that can fault, without changing any other. False if the kernel has no way to. */
    default boolean skip(int x, int y, int z) {
        return false;
    }

    /** Visits the steps of the work items in an order that a device could have taken. */
    static void forEachItem(Subject subject, Item item) {
        int[] sizes = Arrays.copyOf(subject.sizes(), 3);
        int width = sizes[0];
        int height = Math.max(sizes[1], 1);
        int count = width * height * Math.max(sizes[2], 1);
        int together = subject.groupSize() > 0 ? subject.groupSize() : count;
        for (int first = 0; first < count; first += together) {
            for (int step = 0; step < subject.steps(); step++) {
                for (int id = first; id < first + together; id++) {
                    item.run(step, id % width, id / width % height, id / width / height);
                }
            }
        }
    }
}
