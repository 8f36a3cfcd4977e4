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
    public Object twin(Kernel kernel) throws CloneNotSupportedException {
        return kernel.kernliftTwin();
    }

    @Override
    public WorkItem item(Kernel kernel) {
        return kernel.item;
    }

    @Override
    public void attach(Kernel kernel, WorkItem item) {
        kernel.item = item;
    }

    @Override
    public void setInnerId(Kernel kernel, int id) {
        kernel.innerId = id;
    }
}
