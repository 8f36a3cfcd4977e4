package dev.kernlift.internal.upcall;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/** Stores scattered elements of an array for native code, which would need a call of JNI for each. */
public final class Scatter {
    private Scatter() {
    }

    /**
     * Stores the listed elements, and touches no other.
     *
     * @param listed their indices, as ints
     * @param values those of all elements from the index {@code first} on
     */
    static void store(Object array, ByteBuffer listed, ByteBuffer values, int first) {
        IntBuffer indices = listed.order(ByteOrder.nativeOrder()).asIntBuffer();
        values.order(ByteOrder.nativeOrder());
        if (array instanceof int[]) {
            store((int[]) array, indices, values, first);
        } else if (array instanceof float[]) {
            store((float[]) array, indices, values, first);
        } else if (array instanceof long[]) {
            store((long[]) array, indices, values, first);
        } else if (array instanceof double[]) {
            store((double[]) array, indices, values, first);
        } else if (array instanceof short[]) {
            store((short[]) array, indices, values, first);
        } else if (array instanceof char[]) {
            store((char[]) array, indices, values, first);
        } else if (array instanceof byte[]) {
            store((byte[]) array, indices, values, first);
        } else {
            store((boolean[]) array, indices, values, first);
        }
    }

    private static void store(int[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.getInt(Integer.BYTES * (index - first));
        }
    }

    private static void store(float[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.getFloat(Float.BYTES * (index - first));
        }
    }

    private static void store(long[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.getLong(Long.BYTES * (index - first));
        }
    }

    private static void store(double[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.getDouble(Double.BYTES * (index - first));
        }
    }

    private static void store(short[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.getShort(Short.BYTES * (index - first));
        }
    }

    private static void store(char[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.getChar(Character.BYTES * (index - first));
        }
    }

    private static void store(byte[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.get(index - first);
        }
    }

    private static void store(boolean[] array, IntBuffer indices, ByteBuffer values, int first) {
        for (int i = 0; i < indices.limit(); i++) {
            int index = indices.get(i);
            array[index] = values.get(index - first) != 0;
        }
    }
}
