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
    protected void setX(Kernel worker, int x) {
        worker.globalId0 = x;
    }

    @Override
    protected void setY(Kernel worker, int y) {
        worker.item.setY(y);
    }

    @Override
    protected void update(Kernel worker) {
        worker.item.setX(worker.globalId0);
    }

    @Override
    protected void attach(Kernel worker, Range range, WorkItem item) {
        worker.currentRange = range;
        worker.item = item;
    }
}
