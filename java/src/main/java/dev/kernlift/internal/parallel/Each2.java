package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.executor.WorkItem;

/** {@code Parallel.forEach} in two dimensions. */
public final class Each2 extends Loop {
    private final int rows;
    private final int columns;
    private final Parallel.Body2 body;

    public Each2(int rows, int columns, Parallel.Body2 body) {
        this.rows = checkSize(rows);
        this.columns = checkSize(columns);
        this.body = checkFunction(body);
    }

    /** Runs the body for every index. */
    public void execute() {
        if (!isOnDevice()) {
            LoopCall.execute(this);
            return;
        }
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                body.accept(row, column);
            }
        }
    }

    @Override
    void run() {
        body.accept(getGlobalId(1), getGlobalId(0));
    }

    @Override
    void runInJava(JavaLoops loops, WorkItem item, int count) {
        loops.each(body, item, count);
    }

    @Override
    int[] range() {
        return new int[] {columns, rows};
    }

    @Override
    Object body() {
        return body;
    }

    @Override
    Loop withBody(Object other) {
        return new Each2(rows, columns, (Parallel.Body2) other);
    }
}
