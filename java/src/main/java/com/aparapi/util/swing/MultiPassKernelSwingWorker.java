package com.aparapi.util.swing;

import com.aparapi.Kernel;
import java.awt.event.ActionEvent;
import javax.swing.SwingUtilities;
import javax.swing.SwingWorker;
import javax.swing.Timer;

/** Executes a kernel of many passes in the background, and reports its progress on the event dispatch thread. */
public abstract class MultiPassKernelSwingWorker extends SwingWorker<Void, Void> {
    /** The usual time between two reports, in milliseconds. */
    public static final int DEFAULT_POLL_INTERVAL = 50;

    private final Kernel kernel;

    protected MultiPassKernelSwingWorker(Kernel kernel) {
        this.kernel = kernel;
    }

    /** Ends the execute after its current pass. */
    public void cancelExecution() {
        kernel.cancelMultiPass();
    }

    /** Calls the kernel's {@code execute}, on the background thread. */
    protected abstract void executeKernel(Kernel toExecute);

    /** Receives {@link Kernel#getCurrentPass} at intervals, and -1 once the kernel has ended. */
    protected abstract void updatePassId(int passId);

    /** The time between two reports. */
    protected int getPollIntervalMillis() {
        return DEFAULT_POLL_INTERVAL;
    }

    @Override
    protected final Void doInBackground() throws Exception {
        Timer timer = new Timer(getPollIntervalMillis(), (ActionEvent tick) -> updatePassId(kernel.getCurrentPass()));
        timer.start();
        try {
            executeKernel(kernel);
        } finally {
            timer.stop();
            SwingUtilities.invokeLater(() -> updatePassId(kernel.getCurrentPass()));
        }
        return null;
    }
}
