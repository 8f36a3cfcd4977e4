package dev.kernlift.internal.launch;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.recording.Trace;
import dev.kernlift.internal.settings.Settings;
import dev.kernlift.internal.upcall.Reach;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One array that stays on a device for every launch of the process, until it is released. The native library finds it
 * among a launch's buffers by identity. Where there is no native library, or Java has been chosen, nothing happens.
 */
public final class ResidentArray {
    /** While it is 0, no array is on a device. */
    private static final AtomicInteger KEPT = new AtomicInteger();
    private static final AtomicLong BLOCKS = new AtomicLong();
    /** Whether a dropped block may have lost results. The native library keeps such a loss until it is thrown. */
    private static volatile boolean hasDroppedLoss;

    /** The one-dimensional arrays that it is made of, in the order in which a launch lays them out. */
    private final Object[] rows;
    private final Lease lease = new Lease();

    /** What is needed to stop keeping an array. It does not keep the array alive. */
    public static final class Lease {
        private long handle;
        /** Whether the handle is the number of a block. */
        private boolean isBlock;

        /**
         * Brings home what is left on the device, unless the array is scratch. A second call does nothing.
         *
         * @return {@code DONE}, with a diagnostic if Java has changed the array and not sent it; or {@code LOST}
         */
        public Outcome end() {
            return end(false);
        }

        /** As {@link #end}, for a block that was dropped. Its results do not replace what Java has stored. */
        public Outcome abandon() {
            return end(true);
        }

        private Outcome end(boolean isDropped) {
            Outcome outcome = new Outcome();
            long ending = handle;
            handle = 0;
            if (ending != 0) {
                if (isBlock) {
                    Reach.withdraw(ending);
                    closeBlock(ending, isDropped, outcome);
                } else {
                    endLease(ending, isDropped, outcome);
                }
                if (isDropped && !outcome.diagnostics().isEmpty()) {
                    hasDroppedLoss = true;
                }
                KEPT.decrementAndGet();
            }
            return outcome;
        }
    }

    /** While it is open, arrays that were kept at its start are at home, for Java code to use. */
    public static final class HostAccess implements AutoCloseable {
        private final Outcome outcome = new Outcome();
        private final long handle;

        /** For all arrays. */
        public HostAccess() {
            this(null);
        }

        /** For one primitive array. */
        public HostAccess(Object array) {
            handle = isAnyKept() || hasDroppedLoss ? beginHostAccess(array, outcome) : 0;
        }

        /** {@code DONE}, or {@code LOST}. */
        public Outcome outcome() {
            return outcome;
        }

        @Override
        public void close() {
            if (handle != 0) {
                endHostAccess(handle);
            }
        }
    }

    /** Needs: an array for which {@link #canKeep} holds or a native view, or a list of either of one type. */
    public ResidentArray(Object array) {
        if (array != null && !(array instanceof Object[])) {
            rows = new Object[] {array};
            return;
        }
        List<Object> found = new ArrayList<>();
        addRows(array, Collections.newSetFromMap(new IdentityHashMap<>(1)), found);
        rows = found.toArray();
    }

    /** Keeps, from its first use on, each array or table of arrays that is within the reach and that a launch uses. */
    public static Lease keepWithin(Reach reach) {
        Lease lease = new Lease();
        if (!reach.arrays().isEmpty() && canKeepAny()) {
            KEPT.incrementAndGet();
            lease.isBlock = true;
            lease.handle = BLOCKS.incrementAndGet();
            reach.publish(lease.handle);
            openBlock(lease.handle);
        }
        return lease;
    }

    /** Whether it is an array of a primitive type, of any rank. */
    public static boolean canKeep(Object array) {
        Class<?> type = array.getClass();
        while (type.isArray()) {
            type = type.getComponentType();
        }
        return type.isPrimitive();
    }

    /** Whether any array is kept. */
    public static boolean isAnyKept() {
        return KEPT.get() > 0;
    }

    /** Starts to keep the array. Scratch is Kernlift's own: it is never uploaded at first, nor brought home unasked. */
    public void keep(boolean isScratch) {
        if (rows.length > 0 && canKeepAny()) {
            KEPT.incrementAndGet();
            lease.handle = keepRows(rows, isScratch);
        }
    }

    public Lease lease() {
        return lease;
    }

    /**
     * Brings home the results that the array has on a device, whoever keeps it.
     *
     * @return {@code DONE}, or {@code LOST}
     */
    public Outcome fetch() {
        Outcome outcome = new Outcome();
        if (rows.length > 0 && isAnyKept()) {
            Trace.follow();
            fetchRows(rows, outcome);
        }
        return outcome;
    }

    /** Gives a diagnostic for each part of the array that has results on a device, whoever keeps it. */
    public List<Diagnostic> unfetched() {
        Outcome outcome = new Outcome();
        if (rows.length > 0 && isAnyKept()) {
            findUnfetched(rows, outcome);
        }
        return outcome.diagnostics();
    }

    /** Has the next launch take the array's contents from Java, whoever keeps it. */
    public void send() {
        if (rows.length > 0 && isAnyKept()) {
            sendRows(rows);
        }
    }

    private static boolean canKeepAny() {
        return !Settings.get().isJavaFirst() && NativeLibrary.isLoaded();
    }

    private static void addRows(Object array, Set<Object> seen, List<Object> rows) {
        if (array instanceof Object[]) {
            for (Object part : (Object[]) array) {
                addRows(part, seen, rows);
            }
        } else if (array != null && seen.add(array)) {
            rows.add(array);
        }
    }

    private static native long keepRows(Object[] rows, boolean isScratch);

    private static native void endLease(long handle, boolean isDropped, Outcome outcome);

    private static native void openBlock(long number);

    private static native void closeBlock(long number, boolean isDropped, Outcome outcome);

    private static native void fetchRows(Object[] rows, Outcome outcome);

    private static native void findUnfetched(Object[] rows, Outcome outcome);

    private static native void sendRows(Object[] rows);

    private static native long beginHostAccess(Object only, Outcome outcome);

    private static native void endHostAccess(long handle);
}
