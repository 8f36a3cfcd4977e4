package dev.kernlift.fuzz;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Compares everything that two twin kernels reach, statics included. All NaNs are equal; other values need equal bits.
 */
final class Graphs {
    private final Map<Object, Object> twins = new IdentityHashMap<>();
    private final ClassLoader loader;

    private Graphs(ClassLoader loader) {
        this.loader = loader;
    }

    /** The first difference, or null. The two are of classes of one name from different loaders. */
    static String difference(Object fromDevice, Object fromJava) {
        String found = new Graphs(fromDevice.getClass().getClassLoader()).compare(fromDevice, fromJava);
        return found == null ? null : "this" + found;
    }

    static Object read(Field field, Object holder) {
        try {
            field.setAccessible(true);
            return field.get(holder);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private String compare(Object got, Object want) {
        if (got == null || want == null || got instanceof Number || got instanceof Character
                || got instanceof Boolean) {
            // The text of a number tells all values apart but NaNs, and also serves for the atomics.
            return Objects.toString(got).equals(Objects.toString(want)) ? null : " is " + got + ", Java gives " + want;
        }
        if (got.getClass().isArray() && got.getClass().getComponentType().isPrimitive()
                && Objects.deepEquals(got, want)) {
            return null;
        }
        if (twins.put(got, want) == want || got.getClass().isHidden()) {
            return null;
        }
        return got.getClass().isArray() ? compareElements(got, want) : compareFields(got, want);
    }

    private String compareElements(Object got, Object want) {
        for (int i = 0; i < Array.getLength(got); i++) {
            String found = compare(Array.get(got, i), Array.get(want, i));
            if (found != null) {
                return "[" + i + "]" + found;
            }
        }
        return null;
    }

    private String compareFields(Object got, Object want) {
        Class<?> twin = want.getClass();
        for (Class<?> type = got.getClass(); type.getClassLoader() == loader; type = type.getSuperclass()) {
            Field[] fields = type.getDeclaredFields();
            Field[] twinFields = twin.getDeclaredFields();
            for (int i = 0; i < fields.length; i++) {
                // Local memory never comes back to the host. A kernel's own field that happens never to be read
                // comes back from whichever work item stored it last.
                String name = fields[i].getName();
                String found = name.endsWith("_$local$") || name.startsWith("own") ? null
                        : compare(read(fields[i], got), read(twinFields[i], want));
                if (found != null) {
                    return "." + name + found;
                }
            }
            twin = twin.getSuperclass();
        }
        return null;
    }
}
