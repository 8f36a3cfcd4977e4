package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.executor.OnDemand;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Passes the values of a kernel's volatile fields between it and its clones, for work items that can neither share
 * the {@link Original} nor have it in turn. That takes about a millisecond, so the launch fails if a thread could tell.
 */
final class SignalRelay implements Runnable {
    private static final long INTERVAL_NANOS = 1_000_000;

    private final KernelTraits traits;
    private final List<Field> fields;
    /** Those of them that the items may assign. */
    private final List<Field> shared;
    private final Kernel original;
    private final Object[] relayed;
    private final List<Kernel> clones = new ArrayList<>();
    private volatile boolean isOver;
    /** One that has changed although it must not arrive late; or null. */
    private Field late;

    private SignalRelay(KernelTraits traits, Kernel original) {
        this.traits = traits;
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

    /** Call it after a pass. It throws if the items or the host may have missed a store that Java would have shown. */
    synchronized void checkOrder() {
        relayChanges();
        if (late != null) {
            String name = original.getClass().getName();
            throw new KernliftException("the results of " + name + " may be wrong", new Execution(List.of(), List.of(
                    new Diagnostic(Codes.ORDER_NOT_KEPT, Diagnostic.Stage.LAUNCH, "the volatile field "
                            + late.getName() + " changed while the work items ran side by side on clones of " + name
                            + ", which get its new value late", "Keep that value in an atomic or in another object, or "
                            + traits.wayToShareOriginal() + "."))), List.of());
        }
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
                noteChange(index, values[index]);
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
                noteChange(index, value);
                Fields.write(field, original, value);
                // This clone may have stored again by now.
                clones.stream().filter(other -> other != clone).forEach(other -> Fields.write(field, other, value));
                return;
            }
        }
    }

    private void noteChange(int index, Object value) {
        relayed[index] = value;
        late = late != null || traits.toleratesDelayOf(fields.get(index)) ? late : fields.get(index);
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
