package dev.kernlift.internal.parallel;

import dev.kernlift.Execution;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/** What each thread can ask about its calls of {@code Parallel}. */
public final class Records {
    /** Not a thread-local, whose value would let a pooled thread keep Kernlift's class loader alive. */
    private static final Map<Thread, Entry> LAST = Collections.synchronizedMap(new WeakHashMap<>());
    private static final ThreadLocal<StringBuilder> EXPLANATION = new ThreadLocal<>();
    /** Spares calls the look into {@link #EXPLANATION}. Only a thread that has set it itself depends on it. */
    private static boolean hasExplained;
    /** The entry of {@link #LAST} that was used last, which spares a loop of calls the look-up. */
    private static volatile Entry newest = new Entry(null);

    private static final class Entry extends WeakReference<Thread> {
        /** Only its own thread uses it. */
        private Execution execution;

        Entry(Thread thread) {
            super(thread);
        }
    }

    private Records() {
    }

    /** The record of this thread's last call. */
    public static Optional<Execution> last() {
        return Optional.ofNullable(LAST.get(Thread.currentThread())).map(entry -> entry.execution);
    }

    /** Runs the code, and gives the explanations of the calls that it made on this thread. */
    public static String explain(Runnable code) {
        StringBuilder outer = EXPLANATION.get();
        StringBuilder text = new StringBuilder();
        hasExplained = true;
        EXPLANATION.set(text);
        try {
            code.run();
        } finally {
            EXPLANATION.set(outer);
        }
        return text.length() > 0 ? text.toString() : "The code made no call of Parallel on this thread.\n";
    }

    static void note(Execution execution) {
        Thread thread = Thread.currentThread();
        Entry entry = newest;
        if (entry.get() != thread) {
            entry = LAST.computeIfAbsent(thread, Entry::new);
            newest = entry;
        }
        entry.execution = execution;
    }

    /** Where to add an explanation, or null if none is wanted. */
    public static StringBuilder explanation() {
        return hasExplained ? EXPLANATION.get() : null;
    }
}
