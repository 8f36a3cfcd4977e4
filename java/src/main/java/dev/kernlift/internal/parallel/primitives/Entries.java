package dev.kernlift.internal.parallel.primitives;

/** The keys of a sort, and any values that move with them. */
final class Entries {
    final Numbers<?> keys;
    /** Null if there are none. */
    final int[] values;

    Entries(Numbers<?> keys, int[] values) {
        this.keys = keys;
        this.values = values;
    }

    /** A number that compares as the key does. */
    long rank(int index) {
        return Math.min(keys.code(index), keys.ceiling());
    }

    /** 0 if there are no values. */
    int value(int index) {
        return values != null ? values[index] : 0;
    }

    void set(int index, long code, int value) {
        keys.setCode(index, code);
        if (values != null) {
            values[index] = value;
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
