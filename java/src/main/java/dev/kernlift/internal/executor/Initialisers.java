package dev.kernlift.internal.executor;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * Tells whether the calling thread is initialising a class, whose code no other thread can run until it is done.
 *
 * <p>The names of a stack's methods take four times as long to read as its classes. So a thread whose stack has the
 * same classes as one on which it found no initialiser is not searched again: a class starts its initialiser before
 * any other of its methods, and only once.
 */
public final class Initialisers {
    /** Null where the classes of a stack cannot be read. */
    private static final Context CONTEXT = newContext();

    /** Threads may race, since any entry is true. It keeps neither a thread nor a class alive. */
    private volatile WeakReference<Searched> last = new WeakReference<>(null);

    /** A stack that had no initialiser. */
    private static final class Searched {
        private final Thread thread = Thread.currentThread();
        private final Class<?>[] classes;

        Searched(Class<?>[] classes) {
            this.classes = classes;
        }
    }

    /** It is never installed. {@link StackWalker} takes as long as the search that this is to spare. */
    @SuppressWarnings("removal")
    private static final class Context extends SecurityManager {
        Class<?>[] classes() {
            return getClassContext();
        }
    }

    public boolean isAnyRunning() {
        Class<?>[] classes = CONTEXT == null ? null : CONTEXT.classes();
        Searched known = last.get();
        if (known != null && known.thread == Thread.currentThread() && Arrays.equals(known.classes, classes)) {
            return false;
        }
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if ("<clinit>".equals(frame.getMethodName())) {
                return true;
            }
        }
        if (classes != null) {
            last = new WeakReference<>(new Searched(classes));
        }
        return false;
    }

    private static Context newContext() {
        try {
            return new Context();
        } catch (SecurityException | LinkageError forbiddenOrRemoved) {
            return null;
        }
    }
}
