package dev.kernlift.internal.check;

import dev.kernlift.internal.base.Printable;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;

/** Prints at intervals what a long check is doing. A check that ends within one interval prints nothing. */
public final class Progress implements AutoCloseable {
    private final Timer timer = new Timer("kernlift-progress", true);
    private volatile String activity = "Starting";

    public Progress(PrintStream out, Duration interval) {
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                out.println(Printable.of(activity));
            }
        }, interval.toMillis(), interval.toMillis());
    }

    /** Says what is being done from now on. */
    public void set(String newActivity) {
        activity = newActivity;
    }

    @Override
    public void close() {
        timer.cancel();
    }
}
