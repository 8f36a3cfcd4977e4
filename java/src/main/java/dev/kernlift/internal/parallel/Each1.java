package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.WorkItem;
import dev.kernlift.internal.launch.Launch;
import java.util.function.IntConsumer;

/** {@code Parallel.forEach} in one dimension. */
public final class Each1 extends Loop {
    private final int size;
    private final IntConsumer body;

    public Each1(int size, IntConsumer body) {
        this.size = checkSize(size);
        this.body = checkFunction(body);
    }

    /** Runs the body for every index. */
    public void execute() {
        if (!isOnDevice()) {
            LoopCall.execute(this);
            return;
        }
        for (int index = 0; index < size; index++) {
            body.accept(index);
        }
    }

    @Override
    void run() {
        body.accept(getGlobalId(0));
    }

    @Override
    void runInJava(JavaLoops loops, WorkItem item, int count) {
        loops.each(body, item, count);
    }

    @Override
    int[] range() {
        return new int[] {size};
    }

    @Override
    boolean isEmpty() {
        return size == 0;
    }

    @Override
    boolean hasRangeOf(Launch launch) {
        return launch.covers(size, 1, 1);
    }

    @Override
    Object body() {
        return body;
    }

    @Override
    Loop withBody(Object other) {
        return new Each1(size, (IntConsumer) other);
    }
}
