package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import java.lang.reflect.Field;
import java.util.List;

/**
 * Passes on to a kernel what one clone's items store in the fields that no item reads. Only a value that has changed
 * is passed on, so a store that was never made undoes no other thread's.
 */
final class ResultFields {
    private final List<Field> fields;
    private final Kernel original;
    private final Kernel clone;
    /** What the original held when the items last went on. */
    private final Object[] taken;
    /** What the clone held then, which an overridden {@code clone()} may have chosen. */
    private final Object[] own;

    ResultFields(List<Field> fields, Kernel original, Kernel clone) {
        this.fields = fields;
        this.original = original;
        this.clone = clone;
        taken = new Object[fields.size()];
        own = new Object[fields.size()];
    }

    /** Gives the clone the original's values, so that a store of any other value will be noticed. */
    void take() {
        for (int index = 0; index < taken.length; index++) {
            Field field = fields.get(index);
            own[index] = Fields.read(field, clone);
            taken[index] = Fields.read(field, original);
            Fields.write(field, clone, taken[index]);
        }
    }

    /** Passes on the stores that were made since {@link #take}. */
    void publish() {
        for (int index = 0; index < taken.length; index++) {
            Field field = fields.get(index);
            Object value = Fields.read(field, clone);
            if (Fields.isSame(field, value, taken[index])) {
                Fields.write(field, clone, own[index]);
            } else {
                Fields.write(field, original, value);
            }
        }
    }
}
