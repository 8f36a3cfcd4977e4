package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Supplier;

/** Makes stack traces read as if {@code Parallel} had called the user's function itself, on the caller's thread. */
public final class Stacks {
    private static final String PACKAGE = Stacks.class.getPackageName() + ".";
    private static final String BATCH = "dev.kernlift.internal.batch.";
    private static final String INTERPRETER = "dev.kernlift.internal.interpreter.";
    private static final ThreadLocal<Supplier<String>> INTERPRETED = new ThreadLocal<>();

    private Stacks() {
    }

    /** Sets what knows the line at which this thread's batch is, or null for none. Gives the one before. */
    public static Supplier<String> swapInterpreted(Supplier<String> place) {
        Supplier<String> outer = INTERPRETED.get();
        INTERPRETED.set(place);
        return outer;
    }

    /** Where the user called {@code Parallel}, such as {@code Heat.java:12}. */
    public static String placeOfCall() {
        for (StackTraceElement frame : callers()) {
            String interpreted = frame.getClassName().startsWith(INTERPRETER) ? INTERPRETED.get().get() : null;
            if (interpreted != null) {
                return interpreted;
            }
            if (!isEntry(frame) && !frame.getClassName().startsWith(INTERPRETER)) {
                return frame.getFileName() != null && frame.getLineNumber() > 0
                        ? frame.getFileName() + ":" + frame.getLineNumber()
                        : frame.getClassName() + "." + frame.getMethodName();
            }
        }
        return "an unknown place";
    }

    /**
     * Puts the calling thread's frames below the function's own, in the exception, its causes and all that they
     * suppressed.
     *
     * @param fromDevice whether the stacks end in the function. In Java they go on into Kernlift, unless the exception
     *     was made elsewhere; such a one is left as it is.
     */
    static void complete(Throwable thrown, boolean fromDevice) {
        complete(thrown, fromDevice, callers(), Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static void complete(Throwable thrown, boolean fromDevice, StackTraceElement[] callers,
            Set<Throwable> seen) {
        for (Throwable link = thrown; link != null && seen.add(link); link = link.getCause()) {
            for (Throwable suppressed : link.getSuppressed()) {
                complete(suppressed, fromDevice, callers, seen);
            }
            StackTraceElement[] stack = link.getStackTrace();
            int own = 0;
            while (own < stack.length && !isOurs(stack[own])) {
                own++;
            }
            if (fromDevice || own < stack.length) {
                StackTraceElement[] whole = Arrays.copyOf(stack, own + callers.length);
                System.arraycopy(callers, 0, whole, own, callers.length);
                link.setStackTrace(whole);
            }
        }
    }

    /** This thread's stack from the innermost method of {@code Parallel} or of a batch on. */
    private static StackTraceElement[] callers() {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int first = 0;
        while (first < stack.length && !isEntry(stack[first])) {
            first++;
        }
        return Arrays.copyOfRange(stack, first, stack.length);
    }

    private static boolean isEntry(StackTraceElement frame) {
        return frame.getClassName().equals(Parallel.class.getName()) || frame.getClassName().startsWith(BATCH);
    }

    private static boolean isOurs(StackTraceElement frame) {
        return frame.getClassName().startsWith(PACKAGE);
    }
}
