package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;
import java.util.Objects;

/** An {@code int[]}. {@link Longs} is its twin: change both alike. */
public final class Ints extends Numbers<Integer> {
    // One of these is null.
    private final int[] array;
    private final int[] array_$local$;

    public Ints(int[] array) {
        this(Objects.requireNonNull(array, "the array is null"), null);
    }

    private Ints(int[] global, int[] local) {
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
        return Integer.BYTES;
    }

    @Override
    Ints scratch(Workspace workspace, String role, int length) {
        return new Ints(workspace.take(role, int[].class, length));
    }

    @Override
    Ints local(String role, int length) {
        return new Ints(null, LocalArrays.of(role, int[].class, length));
    }

    @Override
    Integer get(int index) {
        return elements()[index];
    }

    @Override
    void set(int index, Integer value) {
        elements()[index] = value;
    }

    @Override
    Integer zero() {
        return 0;
    }

    @Override
    Integer add(Integer left, Integer right) {
        return left + right;
    }

    @Override
    Integer sumTile(int begin, int count) {
        int sum = 0;
        for (int offset = 0; offset < count; offset++) {
            sum += array[begin + offset];
        }
        return sum;
    }

    @Override
    Integer scanTile(int begin, int count, Integer chunks, Integer tiles) {
        int before = chunks + tiles;
        int sum = before;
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
        elements()[index] = (int) code;
    }

    @Override
    long ceiling() {
        return Integer.MAX_VALUE;
    }

    private int[] elements() {
        return array != null ? array : array_$local$;
    }
}
