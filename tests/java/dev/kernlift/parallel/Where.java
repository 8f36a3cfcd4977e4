package dev.kernlift.parallel;

import com.aparapi.device.JavaDevice;
import com.aparapi.internal.kernel.KernelManager;
import dev.kernlift.Attempt;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.LinkedHashSet;
import java.util.List;

/** The two places in which a lambda must give the same answer. */
enum Where {
    DEVICE, JAVA;

    /** Leaves lambdas and new kernel classes no other place, so that a fallback throws. Needs a {@code Sandbox}. */
    void confine() {
        KernelManager.setKernelManager(new KernelManager() { });
        var device = this == DEVICE ? OnDevice.device() : JavaDevice.THREAD_POOL;
        KernelManager.instance().setDefaultPreferredDevices(new LinkedHashSet<>(List.of(device)));
    }

    /** Checks this thread's last call. */
    void assertRanHere() {
        Execution record = Kernlift.lastExecution().orElseThrow();
        if (record.ranOn().map(Attempt::place).filter(place -> place.isOpenCl() == (this == DEVICE)).isEmpty()) {
            throw new AssertionError("the call did not run on " + this + ":\n" + record);
        }
    }
}
