package dev.kernlift.internal.upcall;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads and writes many objects of one class for native code, which would need several calls for each. That code does
 * it after all where reflection is not let in.
 */
public final class Rows {
    private Rows() {
    }

    /** The field of each of these rows, or with no field all their elements. Null if the field is closed. */
    static Object[] referents(Object[] rows, int from, int to, Field field) throws IllegalAccessException {
        if (field == null) {
            return elements(rows, from, to);
        }
        Field open = open(field);
        if (open == null) {
            return null;
        }
        Object[] referents = new Object[to - from];
        for (int i = 0; i < referents.length; i++) {
            referents[i] = open.get(rows[from + i]);
        }
        return referents;
    }

    /** Copies a primitive field of each of these rows to the buffer, or from it. False if the field is closed. */
    static boolean copyColumn(Object[] rows, int from, int to, Field field, ByteBuffer values, boolean intoRows)
            throws IllegalAccessException {
        values.order(ByteOrder.nativeOrder());
        if (field.getDeclaringClass() == AtomicInteger.class || field.getDeclaringClass() == AtomicLong.class) {
            copyAtomics(rows, from, to, values, intoRows);
            return true;
        }
        Field open = open(field);
        if (open == null || intoRows && Modifier.isFinal(open.getModifiers())) {
            return false;
        }
        Class<?> type = open.getType();
        for (int row = from; row < to; row++) {
            if (intoRows) {
                write(open, type, rows[row], values, row - from);
            } else {
                read(open, type, rows[row], values, row - from);
            }
        }
        return true;
    }

    /** Of an array, or of a string, which counts as an array of chars that is only read. */
    static int lengthOf(Object row) {
        return row instanceof String ? ((String) row).length() : Array.getLength(row);
    }

    /** An array of the same type as these. */
    static Object newRelay(Object[] arrays, int length) {
        Class<?> element = arrays[0] instanceof String ? char.class : arrays[0].getClass().getComponentType();
        return Array.newInstance(element, length);
    }

    /** Copies so many elements to the relay or from it, from one in the first array on through the following. */
    static void copyElements(Object[] arrays, int first, int element, Object relay, int count, boolean intoRows) {
        int start = element;
        for (int row = first, done = 0; done < count; row++, start = 0) {
            int length = Math.min(lengthOf(arrays[row]) - start, count - done);
            if (arrays[row] instanceof String) {
                ((String) arrays[row]).getChars(start, start + length, (char[]) relay, done);
            } else if (intoRows) {
                System.arraycopy(relay, done, arrays[row], start, length);
            } else {
                System.arraycopy(arrays[row], start, relay, done, length);
            }
            done += length;
        }
    }

    /** Null if they are too many for one array. */
    private static Object[] elements(Object[] arrays, int from, int to) {
        long count = 0;
        for (int row = from; row < to; row++) {
            count += Array.getLength(arrays[row]);
        }
        if (count > Integer.MAX_VALUE / 2) {
            return null;
        }
        Object[] elements = new Object[(int) count];
        copyElements(arrays, from, 0, elements, elements.length, false);
        return elements;
    }

    /**
     * The field as its class has it, which keeps what the JDK generates to reach it. Null unless its package is open
     * to all: JDK 11 lets reflection into others, with a warning.
     */
    private static Field open(Field field) {
        Class<?> owner = field.getDeclaringClass();
        if (!owner.getModule().isOpen(owner.getPackageName())) {
            return null;
        }
        try {
            Field declared = owner.getDeclaredField(field.getName());
            return declared.equals(field) && declared.trySetAccessible() ? declared : null;
        } catch (NoSuchFieldException | LinkageError | SecurityException closed) {
            return null;
        }
    }

    private static void copyAtomics(Object[] rows, int from, int to, ByteBuffer values, boolean intoRows) {
        for (int i = 0; i < to - from; i++) {
            Object row = rows[from + i];
            if (row instanceof AtomicInteger && intoRows) {
                ((AtomicInteger) row).lazySet(values.getInt(4 * i));
            } else if (row instanceof AtomicInteger) {
                values.putInt(4 * i, ((AtomicInteger) row).get());
            } else if (intoRows) {
                ((AtomicLong) row).lazySet(values.getLong(8 * i));
            } else {
                values.putLong(8 * i, ((AtomicLong) row).get());
            }
        }
    }

    private static void read(Field field, Class<?> type, Object row, ByteBuffer values, int i)
            throws IllegalAccessException {
        if (type == float.class) {
            values.putFloat(4 * i, field.getFloat(row));
        } else if (type == int.class) {
            values.putInt(4 * i, field.getInt(row));
        } else if (type == double.class) {
            values.putDouble(8 * i, field.getDouble(row));
        } else if (type == long.class) {
            values.putLong(8 * i, field.getLong(row));
        } else if (type == short.class) {
            values.putShort(2 * i, field.getShort(row));
        } else if (type == char.class) {
            values.putChar(2 * i, field.getChar(row));
        } else if (type == byte.class) {
            values.put(i, field.getByte(row));
        } else {
            values.put(i, (byte) (field.getBoolean(row) ? 1 : 0));
        }
    }

    private static void write(Field field, Class<?> type, Object row, ByteBuffer values, int i)
            throws IllegalAccessException {
        if (type == float.class) {
            field.setFloat(row, values.getFloat(4 * i));
        } else if (type == int.class) {
            field.setInt(row, values.getInt(4 * i));
        } else if (type == double.class) {
            field.setDouble(row, values.getDouble(8 * i));
        } else if (type == long.class) {
            field.setLong(row, values.getLong(8 * i));
        } else if (type == short.class) {
            field.setShort(row, values.getShort(2 * i));
        } else if (type == char.class) {
            field.setChar(row, values.getChar(2 * i));
        } else if (type == byte.class) {
            field.setByte(row, values.get(i));
        } else {
            field.setBoolean(row, values.get(i) != 0);
        }
    }
}
