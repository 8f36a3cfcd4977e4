package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;
import java.util.Objects;

/** A {@code long[]}. {@link Ints} is its twin: change both alike. */
public final class Longs extends Numbers<Long> {
    // One of these is null.
    private final long[] array;
    private final long[] array_$local$;

    public Longs(long[] array) {
        this(Objects.requireNonNull(array, "the array is null"), null);
    }

    private Longs(long[] global, long[] local) {
        array = global;
        array_$local$ = local;
    }

    @Override
    Object array() {
        return array;
    }

    @Override
    int length() {
        return array.length;
    }

    @Override
    int bytes() {
        return Long.BYTES;
    }

    @Override
    Longs scratch(Workspace workspace, String role, int length) {
        return new Longs(workspace.take(role, long[].class, length));
    }

    @Override
    Longs local(String role, int length) {
        return new Longs(null, LocalArrays.of(role, long[].class, length));
    }

    @Override
    Long get(int index) {
        return elements()[index];
    }

    @Override
    void set(int index, Long value) {
        elements()[index] = value;
    }

    @Override
    Long zero() {
        return 0L;
    }

    @Override
    Long add(Long left, Long right) {
        return left + right;
    }

    @Override
    Long sumTile(int begin, int count) {
        long sum = 0;
        for (int offset = 0; offset < count; offset++) {
            sum += array[begin + offset];
        }
        return sum;
    }

    @Override
    Long scanTile(int begin, int count, Long chunks, Long tiles) {
        long before = chunks + tiles;
        long sum = before;
        for (int offset = 0; offset < count; offset++) {
            sum += array[begin + offset];
            array[begin + offset] = sum;
        }
        return sum - before;
    }

    @Override
    long code(int index) {
        return elements()[index];
    }

    @Override
    void setCode(int index, long code) {
        elements()[index] = code;
    }

    @Override
    long ceiling() {
        return Long.MAX_VALUE;
    }

    private long[] elements() {
        return array != null ? array : array_$local$;
    }
}
