package dev.kernlift.internal.executor;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * Loads one of Kernlift's classes once more. The JIT profiles each copy apart, so a loop that has a copy for each body
 * is compiled as one with it, however many bodies the program has. A copy goes when nothing uses it.
 */
public final class PrivateCopy extends ClassLoader {
    private final Object constant;

    private PrivateCopy(Class<?> template, Object constant) {
        super("kernlift-loops", template.getClassLoader());
        this.constant = constant;
    }

    /**
     * An object of a new copy; nothing where classes cannot be read or defined.
     *
     * @param template public, with a public constructor; it uses only public members of its own package, of this one
     *     and of exported ones
     * @param constant what {@link #constantOf} gives for the copy
     */
    public static <T> Optional<T> of(Class<? extends T> template, Class<T> type, Object constant) {
        try (InputStream in = template.getResourceAsStream(template.getSimpleName() + ".class")) {
            if (in == null) {
                return Optional.empty();
            }
            PrivateCopy loader = new PrivateCopy(template, constant);
            template.getModule().addExports(template.getPackageName(), loader.getUnnamedModule())
                    .addExports(PrivateCopy.class.getPackageName(), loader.getUnnamedModule());
            byte[] bytes = in.readAllBytes();
            Class<?> copy = loader.defineClass(template.getName(), bytes, 0, bytes.length);
            return Optional.of(type.cast(copy.getConstructor().newInstance()));
        } catch (IOException | ReflectiveOperationException | SecurityException | LinkageError notPossible) {
            return Optional.empty();
        }
    }

    /** For a static final field of a copy, which the JIT takes as a constant. Null for a class that is no copy. */
    public static Object constantOf(Class<?> copy) {
        return copy.getClassLoader() instanceof PrivateCopy ? ((PrivateCopy) copy.getClassLoader()).constant : null;
    }
}
