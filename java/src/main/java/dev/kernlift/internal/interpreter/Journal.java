package dev.kernlift.internal.interpreter;

import java.util.ArrayList;
import java.util.List;

/** The values that interpreted stores have replaced, so that the stores can be taken back. */
final class Journal {
    private final List<Entry> entries = new ArrayList<>();

    private static final class Entry {
        private final Object holder;
        /** Null for an element. */
        private final FieldLink field;
        private final int index;
        private final long bits;
        private final Object reference;

        Entry(Object holder, FieldLink field, int index, long bits, Object reference) {
            this.holder = holder;
            this.field = field;
            this.index = index;
            this.bits = bits;
            this.reference = reference;
        }

        void restore() {
            if (field != null) {
                field.set(holder, bits, reference);
            } else if (holder instanceof Object[]) {
                ((Object[]) holder)[index] = reference;
            } else {
                Values.setElement(holder, index, bits);
            }
        }
    }

    int size() {
        return entries.size();
    }

    void noteField(Object holder, FieldLink field) {
        entries.add(new Entry(holder, field, 0, field.bits(holder), field.reference(holder)));
    }

    void noteElement(Object array, int index) {
        entries.add(array instanceof Object[] ? new Entry(array, null, index, 0, ((Object[]) array)[index])
                : new Entry(array, null, index, Values.element(array, index), null));
    }

    /** Takes back all stores but the first so many. */
    void undoAfter(int count) {
        while (entries.size() > count) {
            entries.remove(entries.size() - 1).restore();
        }
    }

    void clear() {
        entries.clear();
    }
}
