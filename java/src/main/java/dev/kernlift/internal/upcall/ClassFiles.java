package dev.kernlift.internal.upcall;

import java.io.IOException;
import java.io.InputStream;

/** Finds classes and their files for the translator. Native code is the only caller. */
public final class ClassFiles {
    private static final int FIRST_WITH_HIDDEN_CLASSES = 15;

    private ClassFiles() {
    }

    /** The class that code in {@code context} means by a class file's name, not initialised; or null. */
    static Class<?> find(String name, Class<?> context) {
        try {
            return Class.forName(name.replace('/', '.'), false, context.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            return null;
        }
    }

    /** Whether two classes see the same names. */
    static boolean shareLoader(Class<?> one, Class<?> other) {
        return one.getClassLoader() == other.getClassLoader();
    }

    /** Whether it is such as a lambda's, which cannot be redefined and may be unloaded before its loader. */
    static boolean isHidden(Class<?> type) {
        return type.getName().indexOf('/') >= 0;
    }

    /**
     * The name as class files spell it. A hidden class's own constants have a plus before its address. Those of a
     * lambda's class from before there were hidden classes have no address.
     */
    static String nameOf(Class<?> type) {
        String name = type.getName();
        int address = name.indexOf('/');
        if (address >= 0 && !type.isArray() && Runtime.version().feature() < FIRST_WITH_HIDDEN_CLASSES) {
            name = name.substring(0, address);
        }
        return name.replace('/', '+').replace('.', '/');
    }

    /** The file that the class's loader has under its name, or null. */
    static byte[] read(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return in == null ? null : in.readAllBytes();
        } catch (IOException e) {
            return null;
        }
    }

    /** Whether the class is the JDK's own. Its file counts, whatever profilers add to it. */
    static boolean isOfJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return type.getModule().isNamed() && (loader == null || loader == ClassLoader.getPlatformClassLoader());
    }

    /**
     * Has the JVM link the class without initialising it, since JVMTI shows no code before that. Reflection does so
     * on its way to the members.
     */
    static void link(Class<?> type) {
        try {
            type.getFields();
        } catch (LinkageError | SecurityException ignored) {
            // The class is linked all the same if only a field's type is missing.
        }
    }

    /** Whether this thread is inside the class's static initialiser, where its constants may still be unset. */
    static boolean isInitialising(Class<?> type) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("<clinit>") && frame.getClassName().equals(type.getName())) {
                return true;
            }
        }
        return false;
    }

    /** Initialises the class as a use of it would, and gives what that throws, or null. */
    static Error initialise(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
            return null;
        } catch (ClassNotFoundException e) {
            return new NoClassDefFoundError(type.getName());
        } catch (Error e) {
            return e;
        }
    }
}
