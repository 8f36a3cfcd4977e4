package dev.kernlift.internal.parallel;

import dev.kernlift.internal.launch.Launch;

/** A stage whose work items cooperate in groups, through local memory. Java never runs it. */
public abstract class GroupStage extends Stage {
    /** The work items of a group, which is all that NVIDIA's kernels allow. */
    public static final int WIDTH = 256;

    protected GroupStage(int groups) {
        super(groups * WIDTH);
    }

    /** The work item's number in its group. */
    public static int lane() {
        return getLocalId(0);
    }

    /** Waits for the group, and for its stores to local memory. */
    public static void barrier() {
        localBarrier();
    }

    /** Spreads indices so that work items which each take a run of 8 or 32 use different banks of local memory. */
    public static int padded(int index) {
        return index + (index >> 5);
    }

    @Override
    final Launch newLaunch() {
        return new Launch(range(), new int[] {WIDTH}).localIsDerived(false);
    }

    @Override
    final void run() {
        run(getGroupId(0));
    }
}
