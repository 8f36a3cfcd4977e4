package dev.kernlift.internal.launch;

import dev.kernlift.internal.base.NativeLibrary;
import java.util.concurrent.atomic.LongAdder;

/** The process's totals. The native library counts what devices do. */
public final class Counters {
    /** In the order of {@code runtime::Statistic}. */
    public enum OfDevices { LAUNCHES, BUILDS, WAITS, BYTES_TO_DEVICE, BYTES_FROM_DEVICE }

    public static final LongAdder LAUNCHES_IN_JAVA = new LongAdder();
    public static final LongAdder FALLBACKS = new LongAdder();

    private Counters() {
    }

    public static long read(OfDevices statistic) {
        return NativeLibrary.isLoaded() ? read(statistic.ordinal()) : 0;
    }

    /** On devices and in Java. */
    public static long launches() {
        return read(OfDevices.LAUNCHES) + LAUNCHES_IN_JAVA.sum();
    }

    private static native long read(int statistic);
}
