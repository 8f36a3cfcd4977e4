package dev.kernlift.internal.executor;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Runs a body with barriers on the launching thread alone. The items of a group take turns, and each runs until it
 * comes to a barrier or ends.
 */
final class TurnsPass extends Pass {
    private final Body body;

    TurnsPass(Grid grid, int number, Body body) {
        super(grid, number, 1);
        this.body = body;
    }

    @Override
    void work(int thread, Body.Worker first, WorkItem running) {
        Position[] positions = new Position[(int) grid.positions()];
        for (int number = 0; number < positions.length; number++) {
            positions[number] = new Position(number, number == 0 ? first : body.newWorker(), running.copy());
        }
        Queue<Position> waiting = new ArrayDeque<>();
        for (long group = 0; group < grid.groupCount(); group++) {
            for (Position position : positions) {
                if (position.item.moveToGroup(group, position.number)) {
                    position.task = new Coroutine(position);
                    waiting.add(position);
                }
            }
            for (Position next = waiting.poll(); next != null; next = waiting.poll()) {
                // An exception is reported with these ids.
                running.moveToGroup(group, next.number);
                if (next.task.advance()) {
                    waiting.add(next);
                }
            }
        }
    }

    private static final class Position implements Runnable {
        private final int number;
        private final Body.Worker worker;
        private final WorkItem item;
        private Coroutine task;

        Position(int number, Body.Worker worker, WorkItem item) {
            this.number = number;
            this.worker = worker;
            this.item = item;
            item.setBarrier(() -> {
                worker.pause();
                Coroutine.suspend();
                worker.resume();
            });
        }

        @Override
        public void run() {
            worker.run(item, 1);
        }
    }
}
