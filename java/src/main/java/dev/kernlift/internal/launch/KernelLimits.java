package dev.kernlift.internal.launch;

/** What a driver says of one built kernel. */
public final class KernelLimits {
    private final long maxGroupSize;
    private final long preferredGroupMultiple;
    private final long localBytes;
    private final long privateBytes;

    KernelLimits(long maxGroupSize, long preferredGroupMultiple, long localBytes, long privateBytes) {
        this.maxGroupSize = maxGroupSize;
        this.preferredGroupMultiple = preferredGroupMultiple;
        this.localBytes = localBytes;
        this.privateBytes = privateBytes;
    }

    /** The most work items in one group. It can be below the device's own limit. */
    public long maxGroupSize() {
        return maxGroupSize;
    }

    /** Group sizes run best as multiples of this. */
    public long preferredGroupMultiple() {
        return preferredGroupMultiple;
    }

    /** The local memory that one group uses. */
    public long localBytes() {
        return localBytes;
    }

    /** The private memory that one work item uses at least. */
    public long privateBytes() {
        return privateBytes;
    }
}
