package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.WorkItem;
import java.io.IOException;
import java.io.InputStream;

/** Loads {@link PlainLoops} once more. The copy goes when nothing uses it. */
final class PrivateCopy extends ClassLoader {
    private PrivateCopy() {
        super("kernlift-loops", PlainLoops.class.getClassLoader());
    }

    /** A copy; or where classes cannot be read or defined, the original, which is only slower. */
    static JavaLoops ofLoops() {
        Class<?> original = PlainLoops.class;
        try (InputStream in = original.getResourceAsStream(original.getSimpleName() + ".class")) {
            if (in == null) {
                return new PlainLoops();
            }
            PrivateCopy loader = new PrivateCopy();
            original.getModule().addExports(original.getPackageName(), loader.getUnnamedModule())
                    .addExports(WorkItem.class.getPackageName(), loader.getUnnamedModule());
            byte[] bytes = in.readAllBytes();
            return (JavaLoops) loader.defineClass(original.getName(), bytes, 0, bytes.length).getConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException | SecurityException | LinkageError e) {
            return new PlainLoops();
        }
    }
}
