package dev.kernlift.internal.executor;

/**
 * One dimension of a {@link Grid}. Its sizes are in fields, which the JIT reads once for a loop; in an array it would
 * read them again after each store to any {@code int[]}. A division would take longer than a small kernel's item.
 */
final class Axis {
    /** A dimension that a grid does not have. */
    static final Axis ABSENT = new Axis(1, 1);

    final int globalSize;
    final int localSize;
    /** An incomplete one included. */
    final int groups;
    /** The logarithm of a local size that is a power of two. */
    private final int power;
    private final int shift;
    /** 2^shift / localSize, rounded up. With 31 bits more than the local size has, that is exact for any id. */
    private final long reciprocal;

    /** Needs: a global size of 0 or more, and a local size of 1 or more. */
    Axis(int globalSize, int localSize) {
        this.globalSize = globalSize;
        this.localSize = localSize;
        power = Integer.numberOfTrailingZeros(localSize);
        shift = 31 + Integer.SIZE - Integer.numberOfLeadingZeros(localSize - 1);
        reciprocal = (1L << shift) / localSize + 1;
        groups = globalSize == 0 ? 0 : (globalSize - 1) / localSize + 1;
    }

    /** It is quicker if it {@code shifts}, which needs a local size that is a power of two. */
    int groupId(int globalId, boolean shifts) {
        return shifts ? globalId >> power : (int) (globalId * reciprocal >> shift);
    }

    /** In this form, the JIT sees that {@code getGroupId() * getLocalSize() + getLocalId()} is the global id. */
    int localId(int globalId, boolean shifts) {
        return globalId - groupId(globalId, shifts) * localSize;
    }
}
