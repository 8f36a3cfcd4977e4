package dev.kernlift.internal.executor;

/**
 * Runs every work item exactly once, on the calling thread and on daemon threads that end when idle. An item may
 * itself start a launch.
 */
public final class ThreadPool {
    /** The largest group that can meet at a barrier, which takes a thread for each of its items. */
    public static final int MAX_BARRIER_GROUP = 8192;

    static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    static final Helpers HELPERS = new Helpers(PROCESSORS);

    /** Set on a thread that has called {@link #run}, until that returns. */
    private static final ThreadLocal<Boolean> IS_WORKING = new ThreadLocal<>();
    /** Spares launches the look-up. Only a thread that has set it itself depends on it. */
    private static boolean hasWorked;

    private ThreadPool() {
    }

    /**
     * Runs one pass over a grid that is not empty. When it returns, no item is running.
     *
     * @return the first exception that an item threw, or null
     * @throws IllegalArgumentException if the body has barriers and the group is over {@link #MAX_BARRIER_GROUP}
     */
    public static Fault run(Body body, Grid grid, int pass) {
        Boolean outer = IS_WORKING.get();
        hasWorked = true;
        IS_WORKING.set(Boolean.TRUE);
        try {
            return runPass(body, grid, pass);
        } finally {
            IS_WORKING.set(outer);
        }
    }

    /** Whether a pass of so many like items would keep all processors busy. */
    public static boolean isFilledBy(int items) {
        return items >= FreePass.RUNS_PER_BLOCK * PROCESSORS;
    }

    /** Whether the calling thread is running a work item, beside which others may be running. */
    public static boolean isInWorkItem() {
        return Thread.currentThread() instanceof Daemon || hasWorked && IS_WORKING.get() != null;
    }

    private static Fault runPass(Body body, Grid grid, int pass) {
        long positions = grid.positions();
        if (body.needs() == Body.Needs.NOTHING) {
            int threads = (int) Math.min(PROCESSORS, grid.items());
            return new FreePass(grid, pass, threads, body.order(), body.pace()).run(body);
        }
        if (body.needs() == Body.Needs.THREAD_EACH || body.needs() == Body.Needs.THREAD_EACH_POSITION) {
            return new WaitingPass(grid, pass, body.needs() == Body.Needs.THREAD_EACH).run(body);
        }
        if (body.needs() != Body.Needs.BARRIERS) {
            int threads = body.needs() == Body.Needs.ONE_THREAD ? 1 : (int) Math.min(PROCESSORS, positions);
            return new PositionPass(grid, pass, threads, body.storesToSlotsOnly()).run(body);
        }
        if (positions > MAX_BARRIER_GROUP) {
            throw new IllegalArgumentException("in Java a kernel with barriers takes a thread for each item of a "
                    + "group, and " + MAX_BARRIER_GROUP + " at most; use smaller groups than " + grid);
        }
        boolean takesTurns = body.mustTakeTurns() && Coroutine.isAvailable();
        return (takesTurns ? new TurnsPass(grid, pass, body) : new BarrierPass(grid, pass)).run(body);
    }
}
