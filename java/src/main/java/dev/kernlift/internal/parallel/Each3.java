package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.executor.WorkItem;

/** {@code Parallel.forEach} in three dimensions. */
public final class Each3 extends Loop {
    private final int layers;
    private final int rows;
    private final int columns;
    private final Parallel.Body3 body;

    public Each3(int layers, int rows, int columns, Parallel.Body3 body) {
        this.layers = checkSize(layers);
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
        for (int layer = 0; layer < layers; layer++) {
            for (int row = 0; row < rows; row++) {
                for (int column = 0; column < columns; column++) {
                    body.accept(layer, row, column);
                }
            }
        }
    }

    @Override
    void run() {
        body.accept(getGlobalId(2), getGlobalId(1), getGlobalId(0));
    }

    @Override
    void runInJava(JavaLoops loops, WorkItem item, int count) {
        loops.each(body, item, count);
    }

    @Override
    int[] range() {
        return new int[] {columns, rows, layers};
    }

    @Override
    Object body() {
        return body;
    }

    @Override
    Loop withBody(Object other) {
        return new Each3(layers, rows, columns, (Parallel.Body3) other);
    }
}
