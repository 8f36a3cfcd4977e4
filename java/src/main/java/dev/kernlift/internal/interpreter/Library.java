package dev.kernlift.internal.interpreter;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.Objects;
import java.util.Set;

/** Says how the methods of the JDK and of Kernlift are run. One that is not named here may do anything. */
final class Library {
    private static final Set<Class<?>> BOXES = Set.of(Boolean.class, Byte.class, Character.class, Short.class,
            Integer.class, Long.class, Float.class, Double.class, String.class);
    private static final Set<Class<?>> FUNCTIONS = Set.of(Math.class, StrictMath.class, Objects.class);
    private static final Set<String> HARMLESS = Set.of("Object.getClass", "Object.hashCode", "System.identityHashCode",
            "Class.cast", "Class.desiredAssertionStatus", "Class.getComponentType", "Class.getName", "Class.isInstance",
            "Array.getLength", "Array.newInstance", "Runtime.getRuntime", "Runtime.availableProcessors");
    private static final Set<Class<?>> HAVE_HARMLESS =
            Set.of(Object.class, System.class, Class.class, Array.class, Runtime.class);
    private static final Set<Class<?>> PLAIN_CLASSES = Set.of(Object.class, Enum.class, Number.class, Iterable.class);
    private static final Set<String> PLAIN_PACKAGES = Set.of("java.util", "java.util.function");

    private Library() {
    }

    /** Whether a method neither reads nor changes anything that the program can change, and calls none of its code. */
    static boolean isPure(Class<?> owner, String name, MethodType type) {
        if (HAVE_HARMLESS.contains(owner)) {
            return HARMLESS.contains(owner.getSimpleName() + "." + name);
        }
        if (!BOXES.contains(owner) && !FUNCTIONS.contains(owner) || "random".equals(name)) {
            return false;
        }
        for (Class<?> parameter : type.parameterList()) {
            if (!isValue(parameter) && !(BOXES.contains(owner) && "equals".equals(name))) {
                return false;
            }
        }
        return true;
    }

    /** Whether it is a primitive, a box or a string. */
    static boolean isValue(Class<?> type) {
        return type.isPrimitive() || BOXES.contains(type);
    }

    /** Whether a class's methods are what their bytecode says, and are worth interpreting. */
    static boolean isPlain(ClassCode code) {
        Class<?> type = code.type;
        if (!code.isOfJdk) {
            return !"dev.kernlift".equals(type.getPackageName());
        }
        return PLAIN_CLASSES.contains(type) || PLAIN_PACKAGES.contains(type.getPackageName())
                || "java.lang.Record".equals(type.getName());
    }

    static boolean readsClock(Class<?> owner, String name) {
        return owner == System.class && ("nanoTime".equals(name) || "currentTimeMillis".equals(name));
    }
}
