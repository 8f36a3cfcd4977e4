package dev.kernlift.internal.executor;

/** The items of a grid, counted in some order. Immutable. */
final class Walk {
    private final Order order;
    private final int length;
    private final long area;
    private final int longestLoop;

    /** A worker is given {@code longestLoop} items at most at a time. */
    Walk(Grid grid, Order order, int longestLoop) {
        this.order = order;
        this.longestLoop = longestLoop;
        length = grid.globalSize(order.inner());
        area = (long) length * grid.globalSize(order.middle());
    }

    /** Runs the items from one up to another. Needs: a worker that goes in the same order. */
    void run(Body.Worker worker, WorkItem item, long begin, long end) {
        for (long next = begin; next < end;) {
            long inPlane = next % area;
            int count = (int) Math.min(Math.min(end - next, area - inPlane), longestLoop);
            item.moveTo(order, (int) (inPlane % length), (int) (inPlane / length), (int) (next / area));
            worker.run(item, count);
            next += count;
        }
    }
}
