package dev.kernlift.internal.interpreter;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Says how the methods of the JDK and of Kernlift are run. One that is not named here may do anything. */
final class Library {
    private static final Set<Class<?>> BOXES = Set.of(Boolean.class, Byte.class, Character.class, Short.class,
            Integer.class, Long.class, Float.class, Double.class, String.class);
    private static final Set<Class<?>> FUNCTIONS =
            Set.of(Math.class, StrictMath.class, Objects.class, ThreadLocalRandom.class);
    private static final Set<String> HARMLESS = Set.of("Object.getClass", "Object.hashCode", "System.identityHashCode",
            "Class.cast", "Class.desiredAssertionStatus", "Class.getComponentType", "Class.getName", "Class.isInstance",
            "Array.getLength", "Array.newInstance", "Runtime.getRuntime", "Runtime.availableProcessors");
    private static final Set<Class<?>> HAVE_HARMLESS =
            Set.of(Object.class, System.class, Class.class, Array.class, Runtime.class);
    private static final String SEGMENT = "jdk.internal.foreign.AbstractMemorySegmentImpl";
    private static final Set<String> OF_SEGMENTS = Set.of("byteSize", "asSlice", "asReadOnly", "isReadOnly");
    private static final Set<Class<?>> PLAIN_CLASSES =
            Set.of(Object.class, Enum.class, Number.class, Iterable.class, Buffer.class);
    private static final Set<String> PLAIN_PACKAGES =
            Set.of("java.util", "java.util.function", "java.util.random", "jdk.internal.util.random");
    private static final Set<String> NUMBER_FORMATS = Set.of("Half", "BFloat16");

    private Library() {
    }

    /**
     * Whether a method calls none of the program's code, and neither reads nor changes anything that the program can
     * set. So it may be called twice, or in vain. That goes for random numbers without a seed too.
     */
    static boolean isPure(Class<?> owner, String name, boolean takesValues) {
        if (HAVE_HARMLESS.contains(owner)) {
            return HARMLESS.contains(owner.getSimpleName() + "." + name);
        }
        if (SEGMENT.equals(owner.getName())) {
            return takesValues && OF_SEGMENTS.contains(name);
        }
        if (owner == Random.class || owner == StringBuilder.class) {
            return takesValues && "<init>".equals(name);
        }
        return takesValues && FUNCTIONS.contains(owner)
                || BOXES.contains(owner) && (takesValues || "equals".equals(name));
    }

    /** Whether it is a primitive, a box or a string. */
    static boolean isValue(Class<?> type) {
        return type.isPrimitive() || BOXES.contains(type);
    }

    /** Whether a class's methods are what their bytecode says, and are worth interpreting. */
    static boolean isPlain(ClassCode code) {
        Class<?> type = code.type;
        if (!code.isOfJdk) {
            return !"dev.kernlift".equals(type.getPackageName()) || NUMBER_FORMATS.contains(type.getSimpleName());
        }
        return PLAIN_CLASSES.contains(type) || PLAIN_PACKAGES.contains(type.getPackageName())
                || "java.lang.Record".equals(type.getName());
    }

    static boolean readsClock(Class<?> owner, String name) {
        return owner == System.class && ("nanoTime".equals(name) || "currentTimeMillis".equals(name));
    }
}
