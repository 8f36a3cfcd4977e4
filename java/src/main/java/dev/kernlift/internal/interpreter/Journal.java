package dev.kernlift.internal.interpreter;

/** The values that interpreted stores have replaced, so that the stores can be taken back. */
final class Journal {
    /** Null if there is none. */
    private Entry latest;
    private int size;

    private static final class Entry {
        private final Object holder;
        /** Null for an element. */
        private final FieldLink field;
        private final int index;
        private final long bits;
        private final Object reference;
        private Entry earlier;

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
        return size;
    }

    void noteField(Object holder, FieldLink field) {
        add(new Entry(holder, field, 0, field.bits(holder), field.reference(holder)));
    }

    void noteElement(Object array, int index) {
        add(array instanceof Object[] ? new Entry(array, null, index, 0, ((Object[]) array)[index])
                : new Entry(array, null, index, Values.element(array, index), null));
    }

    /** Takes back all stores but the first so many. */
    void undoAfter(int count) {
        while (size > count) {
            latest.restore();
            latest = latest.earlier;
            size--;
        }
    }

    void clear() {
        latest = null;
        size = 0;
    }

    private void add(Entry entry) {
        entry.earlier = latest;
        latest = entry;
        size++;
    }
}
