package dev.kernlift.internal.upcall;

import java.util.Arrays;

/** Numbers objects by identity for native code, which reads {@link #objects} and {@link #size}. */
public final class ObjectIndex {
    private static final int ABSENT = -1;
    private static final int FIRST_ROOM = 32;
    private static final int MAX_ROOM = 1 << 29;

    /** Its length is a power of two, and it is replaced only when it is full. */
    private Object[] objects = new Object[FIRST_ROOM];
    private int size;
    /** Twice as many as there is room for objects. Each holds a number plus one, or 0. */
    private int[] buckets = new int[2 * FIRST_ROOM];

    /**
     * Interns each object in the index for its exact class. Gives two ints for each: which index, or -1 for null, and
     * its number there. Null if there is no index for some object.
     */
    static int[] sort(Object[] objects, Object[] types, Object[] indices) {
        if (objects.length > MAX_ROOM) {
            throw tooMany();
        }
        int[] places = new int[2 * objects.length];
        for (int i = 0; i < objects.length; i++) {
            Object object = objects[i];
            if (object == null) {
                places[2 * i] = ABSENT;
                continue;
            }
            int index = 0;
            while (object.getClass() != types[index]) {
                if (++index == types.length) {
                    return null;
                }
            }
            places[2 * i] = index;
            places[2 * i + 1] = ((ObjectIndex) indices[index]).intern(object);
        }
        return places;
    }

    int intern(Object object) {
        int bucket = probe(object);
        if (buckets[bucket] != 0) {
            return buckets[bucket] - 1;
        }
        if (size == objects.length) {
            grow();
            bucket = probe(object);
        }
        objects[size] = object;
        buckets[bucket] = ++size;
        return size - 1;
    }

    /** -1 if it has no number. */
    int find(Object object) {
        return buckets[probe(object)] - 1;
    }

    /** Needs: all the objects are arrays or strings. */
    int[] lengthsFrom(int first) {
        int[] lengths = new int[size - first];
        for (int i = 0; i < lengths.length; i++) {
            lengths[i] = Rows.lengthOf(objects[first + i]);
        }
        return lengths;
    }

    boolean overlaps(ObjectIndex other) {
        if (size > other.size) {
            return other.overlaps(this);
        }
        for (int number = 0; number < size; number++) {
            if (other.find(objects[number]) != ABSENT) {
                return true;
            }
        }
        return false;
    }

    /** Whether the array holds these objects, in the order of their numbers. */
    boolean isExactly(Object[] array) {
        return array.length == size && isStartOf(array);
    }

    /** Whether another index, which is no smaller, gives these objects the same numbers. */
    boolean startsLike(ObjectIndex other) {
        return other == this || isStartOf(other.objects);
    }

    private boolean isStartOf(Object[] array) {
        for (int i = 0; i < size; i++) {
            if (array[i] != objects[i]) {
                return false;
            }
        }
        return true;
    }

    /** The bucket that has the object, or the empty one where it belongs. */
    private int probe(Object object) {
        int mask = buckets.length - 1;
        int bucket = System.identityHashCode(object) & mask;
        while (buckets[bucket] != 0 && objects[buckets[bucket] - 1] != object) {
            bucket = bucket + 1 & mask;
        }
        return bucket;
    }

    private void grow() {
        if (size == MAX_ROOM) {
            throw tooMany();
        }
        objects = Arrays.copyOf(objects, 2 * size);
        buckets = new int[4 * size];
        for (int number = 0; number < size; number++) {
            buckets[probe(objects[number])] = number + 1;
        }
    }

    private static OutOfMemoryError tooMany() {
        return new OutOfMemoryError("a kernel reaches more than " + MAX_ROOM + " objects or rows in one place");
    }
}
