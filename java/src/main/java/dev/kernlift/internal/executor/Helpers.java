package dev.kernlift.internal.executor;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A bounded number of threads that join whichever passes are open. A pass never waits for one to become free, so they
 * serve any depth of nesting. Each stays awake for a moment after its last pass: waking a thread takes longer than a
 * small pass, and the next is usually about to start.
 *
 * <p>A program's first few hundred passes run this code while the JIT still counts its every call and branch, in
 * counters for which all processors compete. So it makes few calls.
 */
final class Helpers {
    /** About twice what it costs to put a thread to sleep and wake it. */
    static final long SPIN_NANOS = 50_000;
    /** A thread ends when it has had nothing to do for this long. */
    static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** Each thread wakes a few more, since waking them all would keep one from its work for long. */
    private static final int CALLS = 4;

    private static final int ABSENT = 0;
    private static final int ASLEEP = 1;
    private static final int LOOKING = 2;
    private static final int BUSY = 3;

    /** By number. A launching thread counts as number 0. */
    private final Helper[] helpers;
    private volatile Pass[] open = new Pass[0];
    /** Counts the passes that have been opened. */
    private volatile int opened;

    /** For so many threads, a launching one included. */
    Helpers(int threads) {
        helpers = new Helper[threads];
        for (int number = 1; number < threads; number++) {
            helpers[number] = new Helper(number);
        }
    }

    /** Lets the threads {@link Pass#help} until the pass is closed. */
    void open(Pass pass) {
        synchronized (this) {
            Pass[] more = new Pass[open.length + 1];
            System.arraycopy(open, 0, more, 1, open.length);
            more[0] = pass;
            open = more;
            opened++;
        }
        callMore(0, pass);
    }

    synchronized void close(Pass pass) {
        Pass[] rest = new Pass[open.length];
        int count = 0;
        for (Pass other : open) {
            if (other != pass) {
                rest[count++] = other;
            }
        }
        open = Arrays.copyOf(rest, count);
    }

    /** A thread that is looking finds the pass by itself, and a busy one leaves its calls to this one. */
    private void callMore(int caller, Pass pass) {
        int wanted = open.length > 1 ? helpers.length : pass.threads;
        for (int number = CALLS * caller + 1; number <= CALLS * caller + CALLS && number < wanted; number++) {
            int state = helpers[number].state.get();
            if (state == BUSY) {
                callMore(number, pass);
            } else if (state != LOOKING) {
                helpers[number].wake();
            }
        }
    }

    private final class Helper implements Runnable {
        private final int number;
        private final AtomicInteger state = new AtomicInteger(ABSENT);
        private volatile Thread thread;

        Helper(int number) {
            this.number = number;
        }

        void wake() {
            if (state.compareAndSet(ASLEEP, LOOKING)) {
                LockSupport.unpark(thread);
            } else if (state.compareAndSet(ABSENT, LOOKING)) {
                try {
                    thread = Daemon.create(this, "kernlift-worker", number);
                    thread.start();
                } catch (OutOfMemoryError noThread) {
                    // The threads that there are do its share.
                    state.set(ABSENT);
                }
            }
        }

        @Override
        public void run() {
            int seen;
            do {
                seen = opened;
                try {
                    helpAll();
                } catch (OutOfMemoryError beforeAnyItem) {
                    state.set(LOOKING);
                }
            } while (spinUntilAfter(seen) || sleepUntilAfter(seen));
        }

        private void helpAll() {
            for (Pass pass : open) {
                if (pass.isOpen()) {
                    state.set(BUSY);
                    callMore(number, pass);
                    pass.help(number);
                    state.set(LOOKING);
                    // An item's interrupt is not for the next kernel.
                    Thread.interrupted();
                }
            }
        }

        private boolean spinUntilAfter(int seen) {
            for (long start = System.nanoTime(); opened == seen && System.nanoTime() - start < SPIN_NANOS;) {
                Thread.onSpinWait();
            }
            return opened != seen;
        }

        /** False if the thread is to end. It says that it sleeps before it looks again, so no pass is missed. */
        private boolean sleepUntilAfter(int seen) {
            state.set(ASLEEP);
            long end = System.nanoTime() + IDLE_NANOS;
            for (long left = IDLE_NANOS; opened == seen && state.get() == ASLEEP; left = end - System.nanoTime()) {
                if (left <= 0 && state.compareAndSet(ASLEEP, ABSENT)) {
                    return false;
                }
                LockSupport.parkNanos(this, left);
                Thread.interrupted();
            }
            state.set(LOOKING);
            return true;
        }
    }
}
