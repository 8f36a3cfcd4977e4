package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.Pace;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.concurrent.locks.Lock;

/**
 * Runs one launch's work items in Java on clones of the kernel, each of which has its own private arrays. Items that
 * tell other threads something through the kernel's fields run on the {@link Original} instead, wherever they can.
 */
final class Clones implements Body, AutoCloseable {
    private final Kernel kernel;
    private final Range range;
    private final Order order;
    private final KernelTraits traits;
    /** Held by the one item that may run; null if any number may. */
    private final Lock turn;
    /** Held until {@link #close}; null if other launches may run meanwhile. */
    private final Lock launchLock;
    /** Null if the items run on clones. */
    private final Original original;
    /** Null unless the items run on clones although they use a volatile field of the kernel. */
    private final SignalRelay relay;

    /** A sequential launch uses {@link #newSoleWorker}, and any other {@link #runOnPool}. */
    Clones(Kernel kernel, Range range, Grid grid, boolean isSequential) {
        this.kernel = kernel;
        this.range = range;
        traits = KernelTraits.of(kernel.getClass());
        boolean isLine = grid.items() == grid.globalSize(0);
        boolean inTurn = traits.takesOriginalInTurn(isSequential || grid.items() == 1);
        original = inTurn || traits.sharesOriginal() ? new Original(kernel, range, grid) : null;
        order = isSequential ? Order.ZYX.suitedTo(grid)
                : isLine || needs() != Needs.NOTHING ? Order.XYZ : traits.bestOrder().suitedTo(grid);
        turn = traits.newItemLock(inTurn);
        relay = original != null || traits.relayedFields().isEmpty() ? null : SignalRelay.start(traits, kernel);
        // The launch around a nested one may hold it.
        launchLock = traits.launchLock() == null || ThreadPool.isInWorkItem() ? null : traits.launchLock();
        if (launchLock != null) {
            launchLock.lock();
        }
    }

    /** As {@link ThreadPool#run}. */
    Fault runOnPool(Grid grid, int pass) {
        if (relay == null) {
            return ThreadPool.run(this, grid, pass);
        }
        relay.forgetClones();
        Fault fault = ThreadPool.run(this, grid, pass);
        if (fault == null) {
            relay.checkOrder();
        }
        return fault;
    }

    @Override
    public void close() {
        if (original != null) {
            original.close();
        }
        if (relay != null) {
            relay.stop();
        }
        if (launchLock != null) {
            launchLock.unlock();
        }
    }

    @Override
    public Needs needs() {
        boolean inTurn = original != null && !traits.sharesOriginal();
        return inTurn && traits.needs() != Needs.BARRIERS ? Needs.ONE_THREAD : traits.needs();
    }

    @Override
    public boolean admitsHelpers() {
        return traits.admitsHelpers(kernel);
    }

    @Override
    public boolean mustTakeTurns() {
        return traits.mustTakeTurns(kernel);
    }

    @Override
    public boolean storesToSlotsOnly() {
        return traits.storesToSlotsOnly();
    }

    @Override
    public Pace pace() {
        return traits.pace();
    }

    @Override
    public Order order() {
        return order;
    }

    @Override
    public Worker newWorker() {
        return workerFor(traits.poolLoops(), !traits.hasOwnClones());
    }

    /** The one worker of sequential execution, whose fields carry over from item to item. */
    Worker newSoleWorker() {
        return workerFor(traits.soleLoops(), false);
    }

    private Worker workerFor(ItemLoops loops, boolean resets) {
        if (traits.sharesOriginal()) {
            return original.newWorker(order);
        }
        Kernel clone = newClone();
        Worker worker = original != null ? original.newLoneWorker(order, traits.ownFields(kernel, clone), clone, resets)
                : relay != null || !traits.resultFields().isEmpty() ? new Sharing(loops.in(order), clone)
                : new Clone(loops.in(order), clone);
        return turn == null ? worker
                : new OneAtATime(worker, turn, traits.sharedScratch(), original != null ? kernel : clone);
    }

    private Kernel cloneOfKernel() {
        return relay == null ? kernel.clone() : relay.newClone();
    }

    private Kernel newClone() {
        Kernel clone = cloneOfKernel();
        if (clone == kernel) {
            throw new IllegalStateException(kernel.getClass().getName() + ".clone() must return a new object");
        }
        KernelAccess.runnerOf(clone).followPasses(KernelAccess.runnerOf(kernel));
        KernelAccess.runnerOf(clone).setShownRange(range);
        for (Field field : traits.privateArrays()) {
            Fields.write(field, clone, copyOf(Fields.read(field, clone)));
        }
        return clone;
    }

    /** A copy of an array and of all its rows; null for null. */
    static Object copyOf(Object array) {
        if (array == null) {
            return null;
        }
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        for (int row = 0; row < length && array.getClass().getComponentType().isArray(); row++) {
            Array.set(copy, row, copyOf(Array.get(array, row)));
        }
        return copy;
    }

    private class Clone implements Worker {
        private final Kernel clone;
        private final ItemLoops.Planned loop;
        private final Kernel start;

        Clone(ItemLoops.Planned loop, Kernel clone) {
            this.clone = clone;
            this.loop = loop;
            start = loop.resets() ? cloneOfKernel() : null;
        }

        @Override
        public void run(WorkItem item, int count) {
            loop.run(clone, start, item, count);
        }

        @Override
        public void runAcrossGroups(WorkItem item, int count) {
            loop.runAcrossGroups(clone, start, item, count);
        }
    }

    /** A clone that has something to settle with the others whenever its items start, stop or meet at a barrier. */
    private final class Sharing extends Clone {
        private final ResultFields results;

        Sharing(ItemLoops.Planned loop, Kernel clone) {
            super(loop, clone);
            results = new ResultFields(traits.resultFields(), kernel, clone);
        }

        @Override
        public void run(WorkItem item, int count) {
            resume();
            try {
                super.run(item, count);
            } finally {
                pause();
            }
        }

        @Override
        public void runAcrossGroups(WorkItem item, int count) {
            resume();
            try {
                super.runAcrossGroups(item, count);
            } finally {
                pause();
            }
        }

        @Override
        public void pause() {
            results.publish();
            relayShared();
        }

        @Override
        public void resume() {
            results.take();
            relayShared();
        }

        private void relayShared() {
            if (!traits.sharedFields().isEmpty()) {
                relay.relayChanges();
            }
        }
    }
}
