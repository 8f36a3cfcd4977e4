package dev.kernlift.internal.executor;

/** Runs every work item on the calling thread. */
public final class Sequential {
    private Sequential() {
    }

    /**
     * Runs one pass with the last dimension innermost. Barriers wait for nobody.
     *
     * @return the exception that ended the pass, or null
     */
    public static Fault run(Body.Worker worker, Grid grid, int pass) {
        WorkItem item = new WorkItem(grid, pass);
        worker.attach(item);
        try {
            for (int x = 0; x < grid.globalSize(0); x++) {
                for (int y = 0; y < grid.globalSize(1); y++) {
                    for (int z = 0; z < grid.globalSize(2); z++) {
                        item.y = y;
                        item.z = z;
                        worker.run(x, x + 1);
                    }
                }
            }
            return null;
        } catch (Throwable thrown) {
            return Fault.of(thrown, item);
        }
    }
}
