package com.aparapi.internal.kernel;

import com.aparapi.device.Device;
import java.util.List;

/** Ready-made managers for {@link KernelManager#setKernelManager}. */
public class KernelManagers {
    /** Runs every kernel on the Java thread pool. */
    public static final KernelManager JTP_ONLY = new Only(Device.TYPE.JTP);
    /** Runs every kernel on the calling thread. */
    public static final KernelManager SEQUENTIAL_ONLY = new Only(Device.TYPE.SEQ);

    /** There is no need for an instance. */
    public KernelManagers() {
    }

    private static final class Only extends KernelManager {
        private final Device.TYPE type;

        Only(Device.TYPE type) {
            this.type = type;
        }

        @Override
        protected List<Device.TYPE> getPreferredDeviceTypes() {
            return List.of(type);
        }
    }
}
