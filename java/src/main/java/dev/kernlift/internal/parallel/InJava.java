package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.executor.WorkItem;

/** A loop as the Java executors run it. */
final class InJava implements Body {
    private final Loop loop;
    private final JavaLoops loops;
    private final Needs needs;

    private InJava(Loop loop, boolean onOneThread) {
        this.loop = loop;
        this.loops = Site.of(loop).loops();
        this.needs = onOneThread ? Needs.ONE_THREAD : Needs.NOTHING;
    }

    /** Runs a loop and those that follow it, and gives the exception that ended them, or null. */
    static Fault run(Loop first, boolean onOneThread) {
        Fault fault = null;
        for (Loop loop = first; loop != null && fault == null; loop = loop.next()) {
            Grid grid = loop.gridInJava();
            fault = ThreadPool.run(new InJava(loop, onOneThread), grid, 0);
        }
        return fault;
    }

    /** Runs the last rounds of one of Kernlift's own reductions, which are short and cannot throw, on this thread. */
    static void finish(Fold first) {
        for (Fold fold = first; fold != null; fold = fold.next()) {
            fold.runInJava(Site.of(fold).loops(), null, 0, fold.round.blocks);
        }
    }

    @Override
    public Needs needs() {
        return needs;
    }

    @Override
    public Worker newWorker() {
        return new Worker() {
            private WorkItem item;

            @Override
            public void attach(WorkItem attached) {
                item = attached;
            }

            @Override
            public void run(int begin, int end) {
                loop.runInJava(loops, item, begin, end);
            }
        };
    }
}
