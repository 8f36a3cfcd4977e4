package dev.kernlift.internal.executor;

/** Runs every work item on the calling thread. */
public final class Sequential {
    private Sequential() {
    }

    /**
     * Runs one pass in the worker's order. Barriers wait for nobody.
     *
     * @return the exception that ended the pass, or null
     */
    public static Fault run(Body.Worker worker, Order order, Grid grid, int pass) {
        WorkItem item = new WorkItem(grid, pass);
        try {
            new Walk(grid, order, Integer.MAX_VALUE).run(worker, item, 0, grid.items());
            return null;
        } catch (Throwable thrown) {
            return Fault.of(thrown, item);
        }
    }
}
