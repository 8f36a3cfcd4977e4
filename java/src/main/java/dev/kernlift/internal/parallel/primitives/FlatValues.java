package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.interpreter.Jvm;
import dev.kernlift.internal.parallel.Stage;
import dev.kernlift.internal.parallel.Workspace;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * The objects that one round of a {@link Reduction} gives. A device stores each as longs: one that says whether it is
 * the identity itself, and then its fields in the order of their names. Java keeps the objects themselves.
 */
final class FlatValues<T> implements IntFunction<T> {
    /** The translator refuses a class that has more. */
    private static final int MOST_FIELDS = 32;
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Arrays.stream(type.getDeclaredFields()).filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .sorted(Comparator.comparing(Field::getName)).limit(MOST_FIELDS).collect(Collectors.toList());
        }
    };

    final int count;
    /** A row for each of an object's longs, and a column for each object. */
    final long[] words;
    private final T identity;
    /** Null unless Java has worked them out. */
    private Object[] objects;

    /** A single value is for the host, and so is no scratch. */
    FlatValues(T identity, int count, Workspace workspace, String role) {
        this.identity = identity;
        this.count = count;
        int length = count * (1 + FIELDS.get(identity.getClass()).size());
        words = count == 1 ? new long[length] : workspace.take(role, long[].class, length);
    }

    /** Call it before Java stores any. */
    void holdObjects() {
        objects = new Object[count];
    }

    void set(int index, T value) {
        if (Stage.isTranslated()) {
            pack(identity, words, index, count, value);
        } else {
            objects[index] = value;
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    public T apply(int index) {
        if (Stage.isTranslated()) {
            return (T) unpack(identity, words, index, count);
        }
        if (objects != null) {
            return (T) objects[index];
        }
        List<Field> fields = FIELDS.get(identity.getClass());
        long[] bits = new long[fields.size()];
        Arrays.setAll(bits, field -> words[(1 + field) * count + index]);
        return words[index] != 0 ? identity : (T) canonical(Jvm.assemble(identity.getClass(), fields, bits));
    }

    /** Programs compare small boxes by identity. */
    private static Object canonical(Object value) {
        if (value instanceof Boolean) {
            return Boolean.valueOf((boolean) value);
        }
        if (value instanceof Integer) {
            return Integer.valueOf((int) value);
        }
        if (value instanceof Long) {
            return Long.valueOf((long) value);
        }
        if (value instanceof Short) {
            return Short.valueOf((short) value);
        }
        if (value instanceof Byte) {
            return Byte.valueOf((byte) value);
        }
        return value instanceof Character ? Character.valueOf((char) value) : value;
    }

    // The translator supplies these, and checks no index: see translator/lower/library/flat_values.h.

    private static native void pack(Object identity, long[] words, int first, int stride, Object value);

    private static native Object unpack(Object identity, long[] words, int first, int stride);
}
