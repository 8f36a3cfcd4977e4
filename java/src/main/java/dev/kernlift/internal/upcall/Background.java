package dev.kernlift.internal.upcall;

import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The threads that build a better variant beside the launches, and that tell of a long build. Native code calls it. */
public final class Background {
    private static final long SILENT_MILLIS = 4000;
    private static final AtomicReference<String> LAST_LOGGED = new AtomicReference<>();

    private Background() {
    }

    /** No daemon, since a driver's compiler may crash a process that ends under it. */
    static void start(long handle) {
        begin(() -> work(handle), "kernlift-builder", false);
    }

    static Thread logIfSlow(String text) {
        return begin(new Notice(text), "kernlift-notice", true);
    }

    static void cancel(Thread notice) {
        notice.interrupt();
    }

    private static Thread begin(Runnable task, String name, boolean isDaemon) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(isDaemon);
        thread.start();
        return thread;
    }

    private static native void work(long handle);

    /** No lambda, since the first launch would pay for linking it. */
    private static final class Notice implements Runnable {
        private final String text;

        Notice(String text) {
            this.text = text;
        }

        @Override
        public void run() {
            try {
                Thread.sleep(SILENT_MILLIS);
            } catch (InterruptedException doneInTime) {
                return;
            }
            if (!text.equals(LAST_LOGGED.getAndSet(text))) {
                Logger.getLogger("dev.kernlift").logp(Level.INFO, "Kernlift", null, text);
            }
        }
    }
}
