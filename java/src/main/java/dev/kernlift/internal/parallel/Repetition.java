package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import java.util.function.IntConsumer;

/**
 * The kernel that runs some small loops in turn, many times over, as one work group. OpenCL has no barrier across
 * groups. On a CPU the group is one work item, whose loops the driver can vectorise.
 */
final class Repetition {
    private final int times;
    private final Stage body;

    /** One of the loops, and those before it. The translator would make a loop of a call that came last. */
    private static class Stage {
        final int rows;
        final int columns;
        final Object body;
        final Stage earlier;

        Stage(Loop loop, Stage earlier) {
            int[] range = loop.range();
            columns = range[0];
            rows = range.length > 1 ? range[1] : 1;
            body = loop instanceof Each1 ? new Row(loop.body()) : loop.body();
            this.earlier = earlier;
        }

        void run() {
            if (earlier != null) {
                earlier.run();
            }
            for (int row = 0; row < rows; row++) {
                for (int column = 0; column < columns; column++) {
                    ((Parallel.Body2) body).accept(row, column);
                }
            }
        }
    }

    private static final class SharedStage extends Stage {
        private final int width;

        SharedStage(Loop loop, Stage earlier, int width) {
            super(loop, earlier);
            this.width = width;
        }

        @Override
        void run() {
            if (earlier != null) {
                earlier.run();
            }
            for (int index = Loop.getLocalId(0); index < rows * columns; index += width) {
                if (body instanceof Row) {
                    ((Row) body).accept(0, index);
                } else {
                    ((Parallel.Body2) body).accept(index / columns, index % columns);
                }
            }
            Loop.globalBarrier();
        }
    }

    private static final class Row implements Parallel.Body2 {
        private final IntConsumer body;

        Row(Object body) {
            this.body = (IntConsumer) body;
        }

        @Override
        public void accept(int row, int column) {
            body.accept(column);
        }
    }

    /** Needs: loops of one or two dimensions. The group has {@code width} work items. */
    Repetition(LoopLaunch[] launches, int times, int width) {
        this.times = times;
        Stage last = null;
        for (LoopLaunch launch : launches) {
            last = width == 1 ? new Stage(launch.loop, last) : new SharedStage(launch.loop, last, width);
        }
        body = last;
    }

    /** One work item on a device. Java never calls it. */
    void run() {
        for (int time = 0; time < times; time++) {
            body.run();
        }
    }
}
