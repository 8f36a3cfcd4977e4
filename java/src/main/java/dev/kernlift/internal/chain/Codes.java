package dev.kernlift.internal.chain;

/** The codes of the fallback chain and of the Aparapi API. A number never changes its meaning. */
public final class Codes {
    public static final int NO_OPENCL = 450;
    public static final int NO_DEVICE_OF_TYPE = 451;
    public static final int UNKNOWN_DEVICE = 452;
    public static final int ENTRY_POINT_IGNORED = 453;
    public static final int BAD_PROPERTY = 454;
    public static final int BATCH_ABANDONED = 455;
    public static final int SLOW_SERIAL_LOOP = 456;
    public static final int ORDER_NOT_KEPT = 457;

    // 460, for hand-written source that does not build, is the native library's.
    public static final int NO_SOURCE = 461;
    public static final int BAD_INTERFACE = 462;
    public static final int NO_SUCH_KERNEL = 463;
    public static final int ARGUMENT_MISMATCH = 464;

    private Codes() {
    }
}
