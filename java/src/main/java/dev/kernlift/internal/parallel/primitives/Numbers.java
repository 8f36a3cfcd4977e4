package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;

/**
 * An array of one of the four types, in global or in local memory, so that each kernel is written once. The translator
 * knows the class, so a device has neither calls nor boxes. Java boxes only once for each tile.
 *
 * @param <T> the elements' box
 */
public abstract class Numbers<T> {
    /** The array itself. Needs: global memory. */
    abstract Object array();

    abstract int length();

    /** Of one element. */
    abstract int bytes();

    /** Scratch of this type, with room for so many elements. */
    abstract Numbers<T> scratch(Workspace workspace, String role, int length);

    /** So many elements of this type in a group's local memory. The role is that of {@link LocalArrays#of}. */
    abstract Numbers<T> local(String role, int length);

    abstract T get(int index);

    abstract void set(int index, T value);

    /** The number that leaves every other as it is when added. */
    abstract T zero();

    abstract T add(T left, T right);

    /** The sum of a tile of {@link PrefixSum}, in its order. */
    abstract T sumTile(int begin, int count);

    /** Replaces each of a tile's elements by {@code chunks + (tiles + its sum in the tile)}. Gives the tile's sum. */
    abstract T scanTile(int begin, int count, T chunks, T tiles);

    /**
     * The element as a signed integer of its own size, from which {@link #setCode} restores its bits. Codes are in the
     * order of {@code Arrays.sort}, once those above {@link #ceiling} are lowered to it.
     */
    abstract long code(int index);

    abstract void setCode(int index, long code);

    /** The least code of a NaN, or the greatest code if there is none. */
    abstract long ceiling();
}
