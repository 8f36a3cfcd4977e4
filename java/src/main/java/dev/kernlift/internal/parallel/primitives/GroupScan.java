package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.GroupStage;

/** The exclusive prefix sums of one value from each of a group's work items, which form 16 rows of 16. */
final class GroupScan<T> {
    private static final int SIDE = 16;
    /** Each row has one cell more, so that the rows start in different banks. The sums of the rows follow. */
    private static final int ROWS = SIDE * (SIDE + 1);

    private final Numbers<T> cells;

    GroupScan(Numbers<T> like) {
        cells = like.local("cells", ROWS + SIDE + 1);
    }

    static GroupScan<Integer> ofInts() {
        return new GroupScan<>(new Ints(new int[0]));
    }

    /** All work items must call it. A work item that reads another's sums needs a barrier before the next call. */
    void scan(T value) {
        int lane = GroupStage.lane();
        cells.set(lane + (lane >> 4), value);
        GroupStage.barrier();
        if (lane < SIDE) {
            cells.set(ROWS + lane, scanRow(lane * (SIDE + 1)));
        }
        GroupStage.barrier();
        if (lane == 0) {
            cells.set(ROWS + SIDE, scanRow(ROWS));
        }
        GroupStage.barrier();
    }

    /** The sum of the values before a lane's and then of one more, as {@code rows + (its row + last)}. */
    T sumBefore(int lane, T last) {
        return cells.add(cells.get(ROWS + (lane >> 4)), cells.add(cells.get(lane + (lane >> 4)), last));
    }

    /** Scans, and gives the sum of the values before this work item's. */
    T exclusive(T value) {
        scan(value);
        return sumBefore(GroupStage.lane(), cells.zero());
    }

    T total() {
        return cells.get(ROWS + SIDE);
    }

    private T scanRow(int begin) {
        T sum = cells.zero();
        for (int offset = 0; offset < SIDE; offset++) {
            T value = cells.get(begin + offset);
            cells.set(begin + offset, sum);
            sum = cells.add(sum, value);
        }
        return sum;
    }
}
