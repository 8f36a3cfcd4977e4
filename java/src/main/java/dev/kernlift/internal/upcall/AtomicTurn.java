package dev.kernlift.internal.upcall;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * One launch's use of the atomics that it updates. Each launch works on copies of them. Those that only add to a shared
 * atomic, or the like, can run side by side. One that uses its values must have it alone. Turns go in order of arrival.
 */
public final class AtomicTurn {
    /** Those that are running or waiting, the oldest first. It is its own lock. */
    private static final List<AtomicTurn> OPEN = new ArrayList<>();

    private final Object[] holders;
    private final boolean alone;
    /** Has a permit once the turn has ended. */
    private final Semaphore ended = new Semaphore(0);
    /** Made only when there is a rival to compare with. */
    private Set<Object> identities;

    private AtomicTurn(Object[] holders, boolean alone) {
        this.holders = holders;
        this.alone = alone;
    }

    /**
     * Called from native code. Waits for the earlier launches that this one must not overlap.
     *
     * @param holders atomic objects, arrays of primitives, arrays of either, and nulls
     * @return what to pass to {@link #end}
     */
    public static Object take(Object[] holders, boolean alone) {
        AtomicTurn turn = new AtomicTurn(holders, alone);
        Object[] earlier;
        synchronized (OPEN) {
            earlier = OPEN.toArray();
            OPEN.add(turn);
        }
        boolean taken = false;
        try {
            for (Object other : earlier) {
                turn.waitIfRival((AtomicTurn) other);
            }
            taken = true;
            return turn;
        } finally {
            if (!taken) {
                end(turn);
            }
        }
    }

    /** Called from native code. */
    public static void end(Object turn) {
        synchronized (OPEN) {
            OPEN.remove(turn);
        }
        ((AtomicTurn) turn).ended.release();
    }

    private void waitIfRival(AtomicTurn other) {
        if ((alone || other.alone) && !Collections.disjoint(identities(), other.objects())) {
            other.ended.acquireUninterruptibly();
            other.ended.release();
        }
    }

    private Set<Object> identities() {
        if (identities == null) {
            identities = Collections.newSetFromMap(new IdentityHashMap<>());
            identities.addAll(objects());
            identities.remove(null);
        }
        return identities;
    }

    private List<Object> objects() {
        List<Object> objects = new ArrayList<>();
        for (Object holder : holders) {
            objects.addAll(holder instanceof Object[] ? Arrays.asList((Object[]) holder)
                    : Collections.singletonList(holder));
        }
        return objects;
    }
}
