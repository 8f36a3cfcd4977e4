package dev.kernlift.internal.executor;

import java.security.AccessController;
import java.security.PrivilegedAction;

/** A thread of Kernlift's, which keeps neither the JVM nor anything of the thread that made it alive. */
public final class Daemon extends Thread {
    /** As {@link WorkItem#here}. */
    WorkItem item = new WorkItem(Grid.SINGLE, 0);

    private Daemon(Runnable task, String name, int number) {
        super(null, task, name + "-" + number, 0, false);
    }

    /** Up to JDK 23, a thread made without privilege keeps the class loaders of all its maker's callers alive. */
    @SuppressWarnings("removal")
    public static Thread create(Runnable task, String name, int number) {
        Thread thread = AccessController.doPrivileged(new PrivilegedAction<Thread>() {
            @Override
            public Thread run() {
                return new Daemon(task, name, number);
            }
        });
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        return thread;
    }
}
