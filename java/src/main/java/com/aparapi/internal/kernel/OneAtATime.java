package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.WorkItem;
import java.util.concurrent.locks.Lock;

/** A worker that runs only while it holds a lock. At a barrier it gives that up, and sets its shared scratch aside. */
final class OneAtATime implements Body.Worker {
    private final Body.Worker worker;
    private final Lock turn;
    private final SharedScratch scratch;
    private final Kernel kernel;
    private Object[] saved;

    /** The kernel is the object on which the worker runs. */
    OneAtATime(Body.Worker worker, Lock turn, SharedScratch scratch, Kernel kernel) {
        this.worker = worker;
        this.turn = turn;
        this.scratch = scratch;
        this.kernel = kernel;
    }

    @Override
    public void run(WorkItem item, int count) {
        turn.lock();
        try {
            worker.run(item, count);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void pause() {
        saved = scratch.save(kernel);
        worker.pause();
        turn.unlock();
    }

    @Override
    public void resume() {
        turn.lock();
        worker.resume();
        scratch.restore(kernel, saved);
    }
}
