package dev.kernlift.internal.executor;

/**
 * Hands out the items of a grid group by group, to threads that may wait in them. Once too many items are running, one
 * whose position is already running in another group is left to that position's thread, and the later items go ahead.
 * So a bounded number of threads is enough for every position to get on, whatever the others wait for.
 */
final class Backlog {
    /** Stands for no item. */
    static final long NONE = -1;

    private final int positions;
    private final long places;
    /** By position: the threads that run it, the groups that it has started, and those that were left to it. */
    private final int[] running;
    private final long[] started;
    private final long[] left;
    /** How many more items may run beside one for each position. */
    private int spare;
    private long next;

    /** Needs: groups of at most {@link Integer#MAX_VALUE} items. */
    Backlog(Grid grid, int spare) {
        this.spare = spare;
        positions = (int) grid.positions();
        places = grid.groupCount() * positions;
        running = new int[positions];
        started = new long[positions];
        left = new long[positions];
    }

    /** A number that grows whenever a further item is dealt with. */
    synchronized long progress() {
        return next;
    }

    /**
     * The place of a thread's next item, which is its group times the positions of a group, plus its position.
     *
     * @param ended the place of the item that the thread has run, or {@link #NONE}
     * @return {@link #NONE} if all remaining items have a thread
     */
    synchronized long take(long ended) {
        if (ended != NONE) {
            int position = (int) (ended % positions);
            if (left[position] > 0) {
                left[position]--;
                return start(position);
            }
            spare += --running[position] > 0 ? 1 : 0;
        }
        while (next < places) {
            int position = (int) (next++ % positions);
            if (running[position] == 0 || spare > 0) {
                spare -= running[position]++ > 0 ? 1 : 0;
                return start(position);
            }
            left[position]++;
        }
        return NONE;
    }

    private long start(int position) {
        return started[position]++ * positions + position;
    }
}
