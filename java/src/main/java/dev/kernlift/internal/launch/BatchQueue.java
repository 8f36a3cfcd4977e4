package dev.kernlift.internal.launch;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.recording.Trace;
import java.util.List;

/**
 * The device's side of a batch: launches that are queued without a wait, and the arrays that stay between them. Java's
 * arrays change only in {@link #commit}. Whatever may wait throws {@link Interruption}. For one thread.
 */
public final class BatchQueue implements AutoCloseable {
    /** Where the newest value of an element is. In the order of {@code runtime::BatchQueue::Whereabouts}. */
    public enum Whereabouts {
        /** In Java, and the device has no copy of the array. */
        ABSENT,
        /** In Java, and the device has a copy of the array. */
        COPY,
        /** On the device. */
        RESULT,
        /** In Java, and the device has the array as a row of a matrix. */
        ROW_OF_COPY,
        /** Perhaps on the device, which has the array as a row of a matrix. */
        ROW_OF_RESULTS,
    }

    /** A queued launch has thrown, and those behind it have done nothing; or the device has failed. */
    public static final class Interruption extends RuntimeException {
        private static final long serialVersionUID = 1L;

        /** If it is not {@code THREW}, all since the last commit is undone, and the queue can only be closed. */
        public final transient Outcome outcome;
        /** Of the launch that threw. */
        public final int ticket;

        Interruption(Outcome outcome, int ticket) {
            super(null, null, false, false);
            this.outcome = outcome;
            this.ticket = ticket;
        }
    }

    /** What a launch must be proved to do, or be refused. In the order of {@code runtime::BatchQueue::Proof}. */
    public enum Proof {
        /** It stands for itself. */
        NONE,
        /** It cannot fault, since it stands for several launches. It has barriers between them. */
        NO_FAULT,
        /** It has no such barriers, so its work items must also share nothing but scratch. */
        INDEPENDENCE,
    }

    /** What the batch knows of a launch. */
    public static final class Role {
        public static final Role PLAIN = new Role(Proof.NONE, null, null);

        private final Proof proof;
        private final Object scratch;
        private final Object moreScratch;

        /**
         * @param scratch an array that only takes results for the batch itself, and need not be copied in; or null
         * @param moreScratch another, or null
         */
        public Role(Proof proof, Object scratch, Object moreScratch) {
            this.proof = proof;
            this.scratch = scratch;
            this.moreScratch = moreScratch;
        }
    }

    private static final Whereabouts[] WHEREABOUTS = Whereabouts.values();

    private final DeviceInfo device;
    private final long handle;

    public BatchQueue(DeviceInfo device) {
        this.device = device;
        Trace.follow();
        handle = open(device.index());
    }

    /** Whether {@code Resident} keeps any part of a primitive array. */
    public static boolean isResident(Object array) {
        return ResidentArray.isAnyKept() && isKept(array);
    }

    public DeviceInfo device() {
        return device;
    }

    /**
     * Queues a launch of one pass.
     *
     * @param ticket names the launch if it throws
     * @return {@code DONE}, or {@code REFUSED} if the launch has changed nothing
     */
    public Outcome enqueue(Object kernel, long programs, Launch launch, int ticket) {
        return enqueue(kernel, programs, launch, ticket, Role.PLAIN);
    }

    public Outcome enqueue(Object kernel, long programs, Launch launch, int ticket, Role role) {
        return check(enqueue(handle, programs, kernel, launch.encode(device), ticket, role.proof.ordinal(),
                role.scratch, role.moreScratch));
    }

    /** Waits for all that is queued. */
    public void await() {
        check(await(handle));
    }

    /** Whether a queued launch may have thrown. */
    public boolean mayHaveFault() {
        return mayHaveFault(handle);
    }

    /** The size of the copies that it keeps. */
    public long bytes() {
        return bytes(handle);
    }

    public Whereabouts locate(Object array, int index) {
        return WHEREABOUTS[locate(handle, array, index)];
    }

    /** Waits, and copies an element that is a {@code RESULT} into an array of one element. */
    public void fetch(Object array, int index, Object one) {
        check(fetch(handle, array, index, one));
    }

    /** Says that Java is about to store an element that is a {@code COPY} or a {@code RESULT}. */
    public void forget(Object array, int index) {
        check(forget(handle, array, index));
    }

    /** Frees any copy of an array, with its results. Needs: no queued launch may have thrown. */
    public void drop(Object array) {
        drop(handle, array);
    }

    /** Waits, and brings the results home. The copies stay. */
    public void commit() {
        check(commit(handle));
    }

    /** Frees the copies. Needs: no launch since the last commit. */
    public void release() {
        release(handle);
    }

    /** Gives the device up as if it had failed for these reasons. */
    public Interruption abandon(List<Diagnostic> reasons) {
        return new Interruption(abandon(handle).because(reasons), 0);
    }

    /** Waits for the device, and frees everything. */
    @Override
    public void close() {
        free(handle);
    }

    private Outcome check(Outcome outcome) {
        if (outcome == null) {
            return Outcome.QUIET;
        }
        if (outcome.status() != Outcome.Status.DONE && outcome.status() != Outcome.Status.REFUSED) {
            throw new Interruption(outcome, faultedTicket(handle));
        }
        return outcome;
    }

    // An outcome is null where there is nothing to report.

    private static native long open(int device);

    private static native void free(long handle);

    private static native Outcome enqueue(long handle, long programs, Object kernel, int[] request, int ticket,
            int proof, Object scratch, Object moreScratch);

    private static native Outcome await(long handle);

    private static native int faultedTicket(long handle);

    private static native boolean mayHaveFault(long handle);

    private static native long bytes(long handle);

    private static native int locate(long handle, Object array, int index);

    private static native Outcome fetch(long handle, Object array, int index, Object one);

    private static native Outcome forget(long handle, Object array, int index);

    private static native void drop(long handle, Object array);

    private static native Outcome commit(long handle);

    private static native void release(long handle);

    private static native Outcome abandon(long handle);

    private static native boolean isKept(Object array);
}
