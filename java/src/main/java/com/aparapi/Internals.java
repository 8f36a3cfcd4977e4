package com.aparapi;

import com.aparapi.internal.kernel.KernelAccess;
import com.aparapi.internal.kernel.KernelRunner;
import dev.kernlift.internal.executor.WorkItem;

/** Opens a kernel's hidden state to Kernlift's other packages. A public method could clash with a subclass's own. */
final class Internals extends KernelAccess {
    @Override
    protected KernelRunner runner(Kernel kernel) {
        return kernel.runner;
    }

    @Override
    protected void run(Kernel worker, int begin, int end) {
        try {
            for (int x = begin; x < end; x++) {
                worker.globalId0 = x;
                worker.run();
            }
        } finally {
            worker.item.setX(worker.globalId0);
        }
    }

    @Override
    protected void attach(Kernel worker, Range range, WorkItem item) {
        worker.currentRange = range;
        worker.item = item;
    }
}
