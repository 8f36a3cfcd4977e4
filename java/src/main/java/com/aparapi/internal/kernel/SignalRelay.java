package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.OnDemand;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets work items that wait for a volatile field of the kernel see what another thread stores in it. That thread has
 * the original, and the items run on clones.
 */
final class SignalRelay implements Runnable {
    private static final long INTERVAL_NANOS = 1_000_000;

    private final List<Field> fields;
    private final Kernel original;
    private final Object[] relayed;
    private final List<Kernel> clones = new ArrayList<>();
    private volatile boolean isOver;

    private SignalRelay(List<Field> fields, Kernel original) {
        this.fields = fields;
        this.original = original;
        relayed = readAll();
    }

    /** The fields are all that the items read. The volatile ones come last, since they announce the others. */
    static SignalRelay start(List<Field> fields, Kernel original) {
        SignalRelay relay = new SignalRelay(fields, original);
        OnDemand.start(relay);
        return relay;
    }

    /** Makes a clone of the original, and keeps it informed. No change falls between the two. */
    synchronized Kernel newClone() {
        Kernel clone = original.clone();
        clones.add(clone);
        return clone;
    }

    /** Forgets the clones of a pass that has ended. */
    synchronized void forgetClones() {
        clones.clear();
    }

    void stop() {
        isOver = true;
    }

    @Override
    public void run() {
        while (!isOver) {
            relayChanges();
            LockSupport.parkNanos(this, INTERVAL_NANOS);
        }
    }

    private synchronized void relayChanges() {
        Object[] values = readAll();
        for (int index = 0; index < values.length; index++) {
            if (!Fields.isSame(fields.get(index), values[index], relayed[index])) {
                relayed[index] = values[index];
                for (Kernel clone : clones) {
                    Fields.write(fields.get(index), clone, values[index]);
                }
            }
        }
    }

    /** Reads the volatile fields first. */
    private Object[] readAll() {
        Object[] values = new Object[fields.size()];
        for (int index = values.length - 1; index >= 0; index--) {
            values[index] = Fields.read(fields.get(index), original);
        }
        return values;
    }
}
