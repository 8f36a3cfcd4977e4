package dev.kernlift.internal.parallel;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.WorkItem;
import dev.kernlift.internal.launch.Launch;

/**
 * One launch of a {@link Pipeline}. Its work items are independent, which suits Java and a CPU. It may have a twin, a
 * {@link GroupStage}, that gives the same results faster on a GPU.
 */
public abstract class Stage extends Loop {
    final int count;

    /** @param count of the work items */
    protected Stage(int count) {
        this.count = count;
    }

    /** Whether this is translated code. */
    public static boolean isTranslated() {
        return isOnDevice();
    }

    /** One work item. It is given its own number, or that of its group. */
    protected abstract void run(int number);

    /** One work item in Java. The loops are a copy that only this stage's {@link #function} uses. */
    protected void runInJava(JavaLoops loops, int number) {
        run(number);
    }

    /** The twin for a GPU, or null. */
    protected GroupStage inGroups(DeviceInfo device) {
        return null;
    }

    /** The function that it calls for each index, or null. The translator expects it in a field named body. */
    protected Object function() {
        return null;
    }

    /** The function that combines values, or null. */
    protected Object combiner() {
        return null;
    }

    /** A short array of its results that the host reads, or null. */
    protected Object answer() {
        return null;
    }

    /** Called before it runs in Java. */
    protected void prepareForJava() {
    }

    final Launch launch() {
        Launch launch = newLaunch();
        return function() == null ? launch.exact() : launch;
    }

    Launch newLaunch() {
        return new Launch(range(), new int[] {1});
    }

    @Override
    void run() {
        run(getGlobalId(0));
    }

    @Override
    final void runInJava(JavaLoops loops, WorkItem item, int items) {
        for (int number = item.globalId(0), end = number + items; number < end; number++) {
            runInJava(loops, number);
        }
    }

    @Override
    final int[] range() {
        return new int[] {count};
    }

    @Override
    final Object body() {
        return function() == null ? this : function();
    }

    @Override
    final Object operator() {
        return combiner();
    }

    @Override
    final Loop withBody(Object other) {
        throw new UnsupportedOperationException("a stage is never fused");
    }
}
