package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.OnDemand;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Passes the values of a kernel's volatile fields between it and its clones, for work items that can neither share
 * the {@link Original} nor have it in turn.
 */
final class SignalRelay implements Runnable {
    private static final long INTERVAL_NANOS = 1_000_000;

    private final List<Field> fields;
    /** Those of them that the items may assign. */
    private final List<Field> shared;
    private final Kernel original;
    private final Object[] relayed;
    private final List<Kernel> clones = new ArrayList<>();
    private volatile boolean isOver;

    private SignalRelay(KernelTraits traits, Kernel original) {
        fields = traits.relayedFields();
        shared = traits.sharedFields();
        this.original = original;
        relayed = readAll();
    }

    static SignalRelay start(KernelTraits traits, Kernel original) {
        SignalRelay relay = new SignalRelay(traits, original);
        OnDemand.start(relay);
        return relay;
    }

    /** Makes a clone of the original, and keeps it informed. No change falls between the two. */
    synchronized Kernel newClone() {
        Kernel clone = original.clone();
        for (Field field : shared) {
            Fields.write(field, clone, relayed[fields.indexOf(field)]);
        }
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

    /** Passes the clones' changes to the original, and the original's to all clones. */
    synchronized void relayChanges() {
        for (Field field : shared) {
            collect(field);
        }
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

    private void collect(Field field) {
        int index = fields.indexOf(field);
        for (Kernel clone : clones) {
            Object value = Fields.read(field, clone);
            if (!Fields.isSame(field, value, relayed[index])) {
                relayed[index] = value;
                Fields.write(field, original, value);
                // This clone may have stored again by now.
                clones.stream().filter(other -> other != clone).forEach(other -> Fields.write(field, other, value));
                return;
            }
        }
    }

    /** Reads the volatile fields first, since they announce the others. */
    private Object[] readAll() {
        Object[] values = new Object[fields.size()];
        for (int index = values.length - 1; index >= 0; index--) {
            values[index] = Fields.read(fields.get(index), original);
        }
        return values;
    }
}
