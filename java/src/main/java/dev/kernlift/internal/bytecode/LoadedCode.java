package dev.kernlift.internal.bytecode;

import dev.kernlift.internal.base.NativeLibrary;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The classes that one analysis of a kernel reads, with the code that the JVM runs for them. An agent or a class
 * loader may have changed that code, and only the native library can ask the JVM for it. Where there is no native
 * library, the class files stand in.
 */
public final class LoadedCode {
    private final Map<Class<?>, ClassOutline> outlines = new HashMap<>();
    private final List<Class<?>> watched = new ArrayList<>();
    private int redefinitions;

    /** The outline of a class, or null if its code cannot be had or understood. */
    public ClassOutline outline(Class<?> type) {
        if (!outlines.containsKey(type)) {
            outlines.put(type, NativeLibrary.isLoaded() ? watchAndRead(type) : ClassOutline.of(type));
        }
        return outlines.get(type);
    }

    /**
     * The outline of any class, or null. A method of a hidden class has no code in it if the JVM shows only part of
     * that. Needs: the native library.
     */
    public static ClassOutline outlineNow(Class<?> type) {
        byte[] bytes = classBytes(type);
        return bytes == null ? null : ClassOutline.of(bytes);
    }

    /** Whether a class that was read has been given other code since, as by a debugger. */
    public boolean isOutdated() {
        int now = 0;
        for (int index = 0; index < watched.size(); index++) {
            now += countRedefinitions(watched.get(index));
        }
        return now != redefinitions;
    }

    /**
     * Makes a field accessible, and says whether that was possible. A device reaches a kernel's fields through JNI,
     * whether or not their module is open, and Java must be able to stand in for it.
     */
    public static boolean open(Field field) {
        // Up to JDK 15, asking for one of the JDK's own prints a warning.
        if (isOfJdk(field.getDeclaringClass()) && NativeLibrary.isLoaded() && makeAccessible(field)) {
            return true;
        }
        return field.trySetAccessible() || NativeLibrary.isLoaded() && makeAccessible(field);
    }

    /** The fields that a class declares; none if the type of one is absent. */
    public static Field[] fieldsOf(Class<?> type) {
        try {
            return type.getDeclaredFields();
        } catch (LinkageError absent) {
            return new Field[0];
        }
    }

    /** Whether a class is the JDK's, whose code knows nothing of any kernel. */
    public static boolean isOfJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null && type.getModule().isNamed() || loader == ClassLoader.getPlatformClassLoader();
    }

    /** The class that code in {@code context} means by a name with slashes, not initialised; or null. */
    public static Class<?> find(String name, Class<?> context) {
        try {
            return Class.forName(name.replace('/', '.'), false, context.getClassLoader());
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }

    private ClassOutline watchAndRead(Class<?> type) {
        if (type.getName().contains("/")) {
            // The JVM shows only part of a hidden class's code.
            return null;
        }
        watched.add(type);
        redefinitions += countRedefinitions(type);
        return outlineNow(type);
    }

    private static native byte[] classBytes(Class<?> type);

    /** How often a class has been given other code. Needs: the native library. */
    public static native int countRedefinitions(Class<?> type);

    private static native boolean makeAccessible(Field field);
}
