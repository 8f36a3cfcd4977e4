package dev.kernlift.internal.executor;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts the items one at a time, group by group, and doubles its threads whenever none of them gets on. It can have a
 * thread for each position of a group, so an item may wait for an earlier item, or for any at another position.
 */
final class WaitingPass extends Pass implements Runnable {
    /** So many items can run beside one for each position. */
    private static final int SPARE = 256;
    private static final long TICK_NANOS = 1_000_000;
    /** A thread that spins may only be waiting for one that the system has set aside for so many ticks. */
    private static final int TIME_SLICE = 10;

    private final Backlog backlog;
    private final Queue<Thread> working = new ConcurrentLinkedQueue<>();

    /** The flag says whether items with one local id may run at once. */
    WaitingPass(Grid grid, int number, boolean sharesPositions) {
        super(grid, number, (int) Math.min(grid.items(),
                Math.min(grid.positions(), ThreadPool.MAX_BARRIER_GROUP) + (sharesPositions ? SPARE : 0)));
        backlog = new Backlog(grid, sharesPositions ? SPARE : 0);
    }

    @Override
    void work(int thread, Body.Worker worker, WorkItem item) {
        long positions = grid.positions();
        item.setBarrier(positions > 1 ? UnforeseenBarrier.INSTANCE : null);
        working.add(Thread.currentThread());
        long place = backlog.take(Backlog.NONE);
        for (; place != Backlog.NONE && !hasFailed(); place = backlog.take(place)) {
            if (item.moveToGroup(place / positions, place % positions)) {
                worker.run(item, 1);
            }
        }
    }

    @Override
    void callHelpers() {
        OnDemand.start(this);
    }

    @Override
    void dismissHelpers() {
    }

    /** Starts the threads, from one that runs no item and so is never held up. */
    @Override
    public void run() {
        int started = 1;
        for (int wanted = ThreadPool.PROCESSORS; started < threads && isOpen(); wanted *= 2) {
            OnDemand.help(this, started, Math.min(wanted, threads));
            started = wanted;
            awaitStall();
        }
    }

    private void awaitStall() {
        long seen = backlog.progress();
        for (int ticks = 0; ticks <= TIME_SLICE * countRunnable() / ThreadPool.PROCESSORS && isOpen();) {
            LockSupport.parkNanos(this, TICK_NANOS);
            long now = backlog.progress();
            ticks = now == seen ? ticks + 1 : 0;
            seen = now;
        }
    }

    private int countRunnable() {
        int count = 0;
        for (Thread thread : working) {
            count += thread.getState() == Thread.State.RUNNABLE ? 1 : 0;
        }
        return count;
    }
}
