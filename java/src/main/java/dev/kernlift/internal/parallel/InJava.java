package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Confinement;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.Pace;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.executor.WorkItem;

/** A loop as the Java executors run it. */
final class InJava implements Body, Body.Worker {
    private final Loop loop;
    private final Site site;
    private final JavaLoops loops;
    private final Needs needs;

    private InJava(Loop loop, boolean onOneThread) {
        this.loop = loop;
        this.site = Site.of(loop);
        this.loops = site.loops(loop.shortDepth());
        this.needs = onOneThread ? Needs.ONE_THREAD : Needs.NOTHING;
    }

    /** Gives the exception that ended the loop, or null. */
    static Fault run(Loop loop, boolean onOneThread) {
        return ThreadPool.run(new InJava(loop, onOneThread), loop.gridInJava(), 0);
    }

    @Override
    public Needs needs() {
        return needs;
    }

    @Override
    public boolean admitsHelpers() {
        return !site.initialisers.isAnyRunning() && !Confinement.mayBeReachedBy(loop.body());
    }

    @Override
    public Pace pace() {
        return site.pace;
    }

    @Override
    public Worker newWorker() {
        return this;
    }

    @Override
    public void run(WorkItem item, int count) {
        loop.runInJava(loops, item, count);
    }
}
