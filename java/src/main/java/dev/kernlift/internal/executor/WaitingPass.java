package dev.kernlift.internal.executor;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts the items one at a time, group by group, and doubles its threads whenever none of them gets on. It can have a
 * thread for each item of a group, so an item may wait for any other of its group or of an earlier one.
 */
final class WaitingPass extends Pass implements Runnable {
    /** However small the groups, so many items can run at once. */
    private static final int NEIGHBOURS = 256;
    private static final long TICK_NANOS = 1_000_000;
    /** A thread that spins may only be waiting for one that the system has set aside for so many ticks. */
    private static final int TIME_SLICE = 10;

    private final AtomicLong next = new AtomicLong();
    private final Queue<Thread> working = new ConcurrentLinkedQueue<>();

    WaitingPass(Grid grid, int number) {
        super(grid, number, (int) Math.min(Math.min(grid.items(), ThreadPool.MAX_BARRIER_GROUP),
                Math.max(grid.positions(), NEIGHBOURS)));
    }

    @Override
    void work(int thread, Body.Worker worker, WorkItem item) {
        long positions = grid.positions();
        long places = grid.groupCount() * positions;
        item.setBarrier(positions > 1 ? UnforeseenBarrier.INSTANCE : null);
        working.add(Thread.currentThread());
        for (long place = next.getAndIncrement(); place < places && !hasFailed(); place = next.getAndIncrement()) {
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
        long seen = next.get();
        for (int ticks = 0; ticks <= TIME_SLICE * countRunnable() / ThreadPool.PROCESSORS && isOpen();) {
            LockSupport.parkNanos(this, TICK_NANOS);
            long now = next.get();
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
