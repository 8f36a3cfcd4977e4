package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/** A sort's copy of its {@link Entries}, with the keys as their {@link Numbers#code}s. It lies outside the heap. */
final class Codes {
    // One of these two is null.
    private final IntBuffer ints;
    private final LongBuffer longs;
    /** Null if there are none. */
    private final IntBuffer values;
    private final long ceiling;

    Codes(Entries like, Workspace workspace, String role) {
        int size = like.keys.length();
        boolean isWide = like.keys.bytes() == Long.BYTES;
        ints = isWide ? null : workspace.take(role, IntBuffer.class, size);
        longs = isWide ? workspace.take(role, LongBuffer.class, size) : null;
        values = like.values == null ? null : workspace.take(role + " values", IntBuffer.class, size);
        ceiling = like.keys.ceiling();
    }

    /** Of one code. */
    int bytes() {
        return ints != null ? Integer.BYTES : Long.BYTES;
    }

    /** Room for so many codes in a group's local memory. */
    Numbers<?> local(String role, int length) {
        return (ints != null ? new Ints(new int[0]) : new Longs(new long[0])).local(role, length);
    }

    long code(int index) {
        return ints != null ? ints.get(index) : longs.get(index);
    }

    /** 0 if there are no values. */
    int value(int index) {
        return values != null ? values.get(index) : 0;
    }

    void set(int index, long code, int value) {
        if (ints != null) {
            ints.put(index, (int) code);
        } else {
            longs.put(index, code);
        }
        if (values != null) {
            values.put(index, value);
        }
    }

    /** The eight bits of a code from {@code shift} on, with the sign turned so that they ascend. */
    int digit(long code, int shift) {
        if (ints != null) {
            return (Math.min((int) code, (int) ceiling) ^ Integer.MIN_VALUE) >>> shift & 0xff;
        }
        return (int) ((Math.min(code, ceiling) ^ Long.MIN_VALUE) >>> shift) & 0xff;
    }
}
