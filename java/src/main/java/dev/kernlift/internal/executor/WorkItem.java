package dev.kernlift.internal.executor;

/**
 * The work item that one thread is running. The local and group ids are worked out only when asked for.
 * A dimension that the grid does not have gives 0, as in OpenCL.
 */
public final class WorkItem {
    private int x;
    private int y;
    private int z;
    private int inner;
    private boolean shifts;
    private int pass;
    private Grid grid;
    private int[] localIds;
    private int[] groupIds;
    private Runnable barrier;
    /** Null unless this item stands for each thread's own. Then it is that of the one thread that is no daemon. */
    private WorkItem launchers;

    /** The first item of a grid, with a barrier that waits for nobody. */
    public WorkItem(Grid grid, int pass) {
        this.grid = grid;
        this.pass = pass;
    }

    /** The same ids, in no group. */
    public WorkItem copy() {
        WorkItem copy = new WorkItem(grid, pass);
        copy.x = x;
        copy.y = y;
        copy.z = z;
        copy.inner = inner;
        copy.localIds = localIds;
        copy.groupIds = groupIds;
        return copy;
    }

    /** An item that has the grid and the pass, and whose other state is {@link #here} for each thread. */
    public static WorkItem forEachThread(Grid grid) {
        WorkItem all = new WorkItem(grid, 0);
        all.launchers = new WorkItem(grid, 0);
        return all;
    }

    /**
     * The item that this one stands for on the calling thread, which is usually itself. It has under 36 bytes and no
     * {@link ThreadLocal}: once any kernel had made a call from here, the loops of all would allow for one.
     */
    public WorkItem here() {
        if (launchers == null) {
            return this;
        }
        Thread thread = Thread.currentThread();
        if (thread instanceof Daemon) {
            return ((Daemon) thread).item;
        }
        return launchers;
    }

    /** Sets what {@link #here} gives on the calling thread, and returns what it gave. Needs: {@link #forEachThread}. */
    public WorkItem replaceHere(WorkItem item) {
        WorkItem before = here();
        if (Thread.currentThread() instanceof Daemon) {
            ((Daemon) Thread.currentThread()).item = item;
        } else {
            launchers = item;
        }
        return before;
    }

    public int globalId(int dimension) {
        // In this form it has under 36 bytes, and is inlined wherever it is called.
        if (dimension == 0) {
            return x;
        }
        if (dimension == 1) {
            return y;
        }
        return dimension == 2 ? z : 0;
    }

    public int localId(int dimension, int globalId) {
        return localIds != null ? pick(localIds, dimension) : grid.axis(dimension).localId(globalId, shifts);
    }

    public int groupId(int dimension, int globalId) {
        return groupIds != null ? pick(groupIds, dimension) : grid.axis(dimension).groupId(globalId, shifts);
    }

    /** The dimension of the innermost loop. While a kernel runs, it has the id along this one, and the item has not. */
    public int inner() {
        return inner;
    }

    public void setInner(int dimension) {
        inner = dimension;
    }

    /** Says that all local sizes are powers of two, so that a shift gives a group id. */
    public void setShifts(boolean value) {
        shifts = value;
    }

    public int pass() {
        return pass;
    }

    public Grid grid() {
        return grid;
    }

    /** Waits until every other item of the group has come to a barrier or has ended. */
    public void barrier() {
        Runnable own = here().barrier;
        if (own != null) {
            own.run();
        }
    }

    /** Needs: a dimension from 0 to 2. */
    public void setGlobalId(int dimension, int id) {
        if (dimension == 0) {
            x = id;
        } else if (dimension == 1) {
            y = id;
        } else {
            z = id;
        }
    }

    public void setGlobalIds(int newX, int newY, int newZ) {
        x = newX;
        y = newY;
        z = newZ;
    }

    // The setters of ids, pass and grid below serve code that drives a kernel by hand.

    public void setGlobalIds(int[] ids) {
        setGlobalIds(pick(ids, 0), pick(ids, 1), pick(ids, 2));
    }

    /** From now on the local ids are these, whatever the global ids. */
    public void setLocalIds(int[] ids) {
        localIds = ids.clone();
    }

    /** From now on the group ids are these, whatever the global ids. */
    public void setGroupIds(int[] ids) {
        groupIds = ids.clone();
    }

    public void setPass(int value) {
        pass = value;
    }

    public void setGrid(Grid value) {
        grid = value;
        shifts = false;
    }

    /** Null makes barriers do nothing. */
    public void setBarrier(Runnable value) {
        barrier = value;
    }

    /** Sets the global ids, given from the innermost to the outermost. */
    void moveTo(Order order, int id, int line, int plane) {
        setGlobalIds(plane, plane, plane);
        setGlobalId(order.inner(), id);
        setGlobalId(order.middle(), line);
    }

    /** Moves to a position of a group, both counted with dimension 0 fastest. False if no item is there. */
    boolean moveToGroup(long group, long position) {
        long groupRow = group / grid.groups(0);
        long row = position / grid.occupied(0);
        long nextX = group % grid.groups(0) * grid.localSize(0) + position % grid.occupied(0);
        long nextY = groupRow % grid.groups(1) * grid.localSize(1) + row % grid.occupied(1);
        long nextZ = groupRow / grid.groups(1) * grid.localSize(2) + row / grid.occupied(1);
        x = (int) nextX;
        y = (int) nextY;
        z = (int) nextZ;
        return nextX < grid.globalSize(0) && nextY < grid.globalSize(1) && nextZ < grid.globalSize(2);
    }

    private static int pick(int[] ids, int dimension) {
        return dimension >= 0 && dimension < ids.length ? ids[dimension] : 0;
    }
}
