package dev.kernlift.internal.executor;

import java.util.function.IntPredicate;

/** Lets other threads follow and cancel the passes of a launch, without blocking. */
public final class Passes implements IntPredicate {
    /** The current pass when nothing is running. */
    public static final int IDLE = -1;
    /** The current pass before the first has started. */
    public static final int PREPARING = -2;

    private volatile int current = IDLE;
    private volatile boolean cancelled;

    /** Marks the start of a launch. An earlier request to cancel is forgotten. */
    public void begin() {
        forgetCancel();
        current = PREPARING;
    }

    /** Announces a pass, and says whether it is to run. The first always is. A negative one is not announced. */
    @Override
    public boolean test(int pass) {
        if (cancelled && pass != 0) {
            return false;
        }
        if (pass >= 0) {
            current = pass;
        }
        return true;
    }

    public void end() {
        current = IDLE;
        forgetCancel();
    }

    public void cancel() {
        cancelled = true;
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public int current() {
        return current;
    }

    /** Reading costs far less than a volatile store. */
    private void forgetCancel() {
        if (cancelled) {
            cancelled = false;
        }
    }
}
