package dev.kernlift.internal.executor;

/**
 * The work item that one thread is running. Moving to the next costs one store, because the local and group ids are
 * worked out only when asked for. A dimension that the grid does not have gives 0, as in OpenCL.
 */
public final class WorkItem {
    int x;
    int y;
    int z;
    private int pass;
    private Grid grid;
    private int[] localIds;
    private int[] groupIds;
    private Runnable barrier;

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
        copy.localIds = localIds;
        copy.groupIds = groupIds;
        return copy;
    }

    public int globalId(int dimension) {
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : 0;
    }

    public int localId(int dimension) {
        if (localIds != null) {
            return pick(localIds, dimension);
        }
        int size = grid.localSize(dimension);
        return isPowerOfTwo(size) ? globalId(dimension) & size - 1 : globalId(dimension) % size;
    }

    public int groupId(int dimension) {
        if (groupIds != null) {
            return pick(groupIds, dimension);
        }
        int size = grid.localSize(dimension);
        int id = globalId(dimension);
        return isPowerOfTwo(size) ? id >> Integer.numberOfTrailingZeros(size) : id / size;
    }

    public int pass() {
        return pass;
    }

    public Grid grid() {
        return grid;
    }

    /** Waits until every other item of the group has come to a barrier or has ended. */
    public void barrier() {
        if (barrier != null) {
            barrier.run();
        }
    }

    public void setX(int id) {
        x = id;
    }

    public void setY(int id) {
        y = id;
    }

    // The setters of ids, pass and grid below serve code that drives a kernel by hand.

    public void setGlobalIds(int[] ids) {
        x = pick(ids, 0);
        y = pick(ids, 1);
        z = pick(ids, 2);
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
    }

    /** Null makes barriers do nothing. */
    public void setBarrier(Runnable value) {
        barrier = value;
    }

    /** Moves to a position of a group, both counted with dimension 0 fastest. False if no item is there. */
    boolean moveTo(long group, long position) {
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

    /** As most group sizes are. A division would take longer than a small kernel's whole item. */
    private static boolean isPowerOfTwo(int size) {
        return (size & size - 1) == 0;
    }

    private static int pick(int[] ids, int dimension) {
        return dimension >= 0 && dimension < ids.length ? ids[dimension] : 0;
    }
}
