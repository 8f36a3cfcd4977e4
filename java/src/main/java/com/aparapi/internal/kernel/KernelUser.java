package com.aparapi.internal.kernel;

import dev.kernlift.internal.chain.Claim;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/**
 * Keeps an execute of a kernel object apart from a batch of another thread that has put off executes of it. A batch
 * does not take the kernel's monitor, since it must not wait while others may be waiting for it.
 */
final class KernelUser {
    private static final AtomicReferenceFieldUpdater<KernelUser, Object> HOLDER =
            AtomicReferenceFieldUpdater.newUpdater(KernelUser.class, Object.class, "holder");
    private static final Object EXECUTE = new Object();

    /** Null, {@link #EXECUTE}, or the last claim. */
    private volatile Object holder;

    /** Says whether the batch has the kernel now. */
    boolean takeFor(Claim claim) {
        Object last = holder;
        boolean isFree = last == null || last != EXECUTE && ((Claim) last).hasEnded();
        return last == claim || isFree && HOLDER.compareAndSet(this, last, claim);
    }

    /** Waits for any batch. Says whether {@link #giveBack} must follow. Needs: the kernel's monitor. */
    boolean takeForExecute() {
        for (Object last = holder; last != EXECUTE; last = holder) {
            if (last != null) {
                ((Claim) last).await();
            }
            if (HOLDER.compareAndSet(this, last, EXECUTE)) {
                return true;
            }
        }
        return false;
    }

    void giveBack() {
        HOLDER.lazySet(this, null);
    }
}
