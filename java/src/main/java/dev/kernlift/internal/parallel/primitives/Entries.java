package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;

/** The keys of a sort, and any values that move with them. */
final class Entries {
    final Numbers<?> keys;
    /** Null if there are none. */
    final int[] values;

    Entries(Numbers<?> keys, int[] values) {
        this.keys = keys;
        this.values = values;
    }

    /** Room for these entries, with integers for the keys' codes. */
    Entries scratch(Workspace workspace, String role, int size) {
        Numbers<?> codes = keys.bytes() == Integer.BYTES ? new Ints(workspace.take(role, int[].class, size))
                : new Longs(workspace.take(role, long[].class, size));
        return new Entries(codes, values == null ? null : workspace.take(role + " values", int[].class, size));
    }

    /** A number that compares as the key does. */
    long rank(int index) {
        return Math.min(keys.code(index), keys.ceiling());
    }

    /** Stores a key's code, and the value that another array has for it. */
    void take(int index, long code, Entries source, int sourceIndex) {
        keys.setCode(index, code);
        if (values != null) {
            values[index] = source.values[sourceIndex];
        }
    }

    /** The keys may be their own values. */
    void swap(int one, int other) {
        long first = keys.code(one);
        long second = keys.code(other);
        if (values != null) {
            int value = values[one];
            values[one] = values[other];
            values[other] = value;
        }
        keys.setCode(one, second);
        keys.setCode(other, first);
    }
}
