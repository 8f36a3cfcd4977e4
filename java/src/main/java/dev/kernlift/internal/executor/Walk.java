package dev.kernlift.internal.executor;

import dev.kernlift.internal.base.Cancellation;

/** The items of a grid, counted in some order. Immutable. */
final class Walk {
    private static final int LOOP_BETWEEN_CHECKS = 256;

    /** That of the thread which launches, or null. */
    private final Cancellation cancellation = Cancellation.current();
    private final Order order;
    private final int length;
    private final long area;
    private final int longestLoop;

    /** A worker is given {@code longestLoop} items at most at a time. */
    Walk(Grid grid, Order order, int longestLoop) {
        this.order = order;
        this.longestLoop = cancellation == null ? longestLoop : Math.min(longestLoop, LOOP_BETWEEN_CHECKS);
        length = grid.globalSize(order.inner());
        area = (long) length * grid.globalSize(order.middle());
    }

    /** Runs the items from one up to another. Needs: a worker that goes in the same order. */
    void run(Body.Worker worker, WorkItem item, long begin, long end) {
        for (long next = begin; next < end;) {
            if (cancellation != null) {
                cancellation.check();
            }
            long inPlane = next % area;
            int count = (int) Math.min(Math.min(end - next, area - inPlane), longestLoop);
            item.moveTo(order, (int) (inPlane % length), (int) (inPlane / length), (int) (next / area));
            worker.run(item, count);
            next += count;
        }
    }
}
