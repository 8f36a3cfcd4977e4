package dev.kernlift.internal.chain;

import dev.kernlift.Attempt;
import dev.kernlift.internal.device.DeviceInfo;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the launches of one class have taught. Safe for any number of threads. */
public final class History {
    private final Map<DeviceInfo, Attempt> failures = new ConcurrentHashMap<>();
    private volatile boolean hasFailures;
    private volatile boolean refused;

    /** Whether the device has failed the class for good. */
    public boolean hasFailed(DeviceInfo device) {
        return hasFailures && failures.containsKey(device);
    }

    /**
     * Whether the translator refused the class when it was last asked. It is asked again at each launch, since the
     * answer depends on the objects that an instance reaches.
     */
    public boolean wasRefused() {
        return refused;
    }

    boolean isClean() {
        return !refused && !hasFailures;
    }

    Attempt failureOn(DeviceInfo device) {
        return failures.get(device);
    }

    void remember(DeviceInfo device, Attempt failure) {
        failures.put(device, failure);
        hasFailures = true;
    }

    void setRefused(boolean value) {
        if (refused != value) {
            refused = value;
        }
    }
}
