package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.internal.kernel.KernelAccess;
import com.aparapi.internal.kernel.KernelDeviceProfile;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.KernelQueries;
import com.aparapi.internal.kernel.KernelRunner;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;

/**
 * A loop body that runs once for each work item of a {@link Range}, on an OpenCL device if it can and in Java if not.
 *
 * <pre>{@code
 * Kernel squares = new Kernel() {
 *     public void run() {
 *         int i = getGlobalId();
 *         out[i] = in[i] * in[i];
 *     }
 * };
 * squares.execute(in.length);
 * }</pre>
 *
 * <p>The fields that {@link #run} reaches are its arguments. Each execute copies the arrays to the device and the
 * changed ones back, unless {@link #setExplicit} says otherwise. Instances are cheap and need not be disposed.
 */
public abstract class Kernel extends KernelTransfers implements Cloneable {
    /** A field whose name ends so is {@link Local}. */
    public static final String LOCAL_SUFFIX = "_$local$";
    /** A field whose name ends so is {@link Constant}. */
    public static final String CONSTANT_SUFFIX = "_$constant$";
    /** A field whose name ends in this and a number has that {@link PrivateMemorySpace}. */
    public static final String PRIVATE_SUFFIX = "_$private$";

    /** All state belongs in here, since Java runs a kernel with few fields faster: see {@code PlainItemLoop}. */
    KernelRunner runner = new KernelRunner();

    static {
        KernelAccess.install(new Internals());
    }

    /** Marks an array of which each group has its own. Only its length is taken from Java; it starts undefined. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Local {
    }

    /** Marks an array that the kernel only reads. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Constant {
    }

    /** Marks an array of which each work item has its own. It starts undefined and is never copied. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.FIELD)
    public @interface PrivateMemorySpace {
        /** The number of elements. The Java array may not be longer. */
        int value();
    }

    /** Marks a void method that devices skip, or a getter in place of which they read the field of its name. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.FIELD})
    public @interface NoCL {
    }

    /** Where one kernel instance runs. New code can leave this to {@code kernlift.device}. */
    @SuppressWarnings("checkstyle:TypeName")
    public enum EXECUTION_MODE {
        /** The best device that can run the kernel. The mode stays {@code AUTO} whichever that is. */
        AUTO,
        /** No mode in particular, which acts as {@link #AUTO}. */
        NONE,
        /** An OpenCL GPU. */
        GPU,
        /** An OpenCL CPU device. */
        CPU,
        /** The Java thread pool. */
        JTP,
        /** The calling thread alone. */
        SEQ,
        /** An OpenCL accelerator. */
        ACC;

        /** Whether the mode names a type of OpenCL device. */
        public boolean isOpenCL() {
            return this == GPU || this == CPU || this == ACC;
        }
    }

    /** A second entry point. Only {@link Kernel#run} ever runs, so this serves only to let old programs link. */
    public abstract class Entry {
        /** Makes an entry point of the enclosing kernel. */
        public Entry() {
        }

        /** Never called. */
        public abstract void run();

        /** Executes the kernel's own {@code run()}, with a warning. */
        public Kernel execute(Range range) {
            return Kernel.this.execute(getClass().getName(), range, 1);
        }
    }

    /** The ids that the kernel sees in Java. Set them to call {@link Kernel#run} by hand. Arrays are copies. */
    public final class KernelState {
        /** Makes a view of the enclosing kernel's ids. */
        protected KernelState() {
        }

        /** Makes a view of the enclosing kernel's ids, and sets them to those of another kernel. */
        protected KernelState(KernelState other) {
            item = other.kernel().item.copy();
            innerId = other.kernel().innerId;
            runner.setShownRange(other.getRange());
        }

        public int[] getGlobalIds() {
            return new int[] {getGlobalId(0), getGlobalId(1), getGlobalId(2)};
        }

        public void setGlobalIds(int[] ids) {
            item.setGlobalIds(ids);
            innerId = item.globalId(item.inner());
        }

        public void setGlobalId(int dimension, int id) {
            setGlobalIds(with(getGlobalIds(), dimension, id));
        }

        public int[] getLocalIds() {
            return new int[] {getLocalId(0), getLocalId(1), getLocalId(2)};
        }

        public void setLocalIds(int[] ids) {
            item.setLocalIds(ids);
        }

        public void setLocalId(int dimension, int id) {
            setLocalIds(with(getLocalIds(), dimension, id));
        }

        public int[] getGroupIds() {
            return new int[] {getGroupId(0), getGroupId(1), getGroupId(2)};
        }

        public void setGroupIds(int[] ids) {
            item.setGroupIds(ids);
        }

        public void setGroupId(int dimension, int id) {
            setGroupIds(with(getGroupIds(), dimension, id));
        }

        public Range getRange() {
            return runner.shownRange();
        }

        public void setRange(Range range) {
            item.setGrid(KernelAccess.gridOf(range));
            runner.setShownRange(range);
        }

        public int getPassId() {
            return item.pass();
        }

        public void setPassId(int pass) {
            item.setPass(pass);
        }

        /** Does as {@link Kernel#localBarrier}. */
        public void awaitOnLocalBarrier() {
            item.barrier();
        }

        /** Makes this work item's barriers do nothing. */
        public void disableLocalBarrier() {
            item.setBarrier(null);
        }

        /** The pass and the ids, on one line. */
        public String describe() {
            return "pass " + getPassId() + ", global ids " + Arrays.toString(getGlobalIds()) + ", local ids "
                    + Arrays.toString(getLocalIds()) + ", group ids " + Arrays.toString(getGroupIds());
        }

        private Kernel kernel() {
            return Kernel.this;
        }

        private int[] with(int[] ids, int dimension, int id) {
            ids[dimension] = id;
            return ids;
        }
    }

    /** Makes a kernel. No device is touched until it executes. */
    public Kernel() {
    }

    /** The work of one item. */
    public abstract void run();

    /** Runs {@code size} work items once. */
    public synchronized Kernel execute(int size) {
        return execute(size, 1);
    }

    /** Runs {@code size} work items in each of several passes. */
    public synchronized Kernel execute(int size, int passes) {
        return execute(createRange(size), passes);
    }

    /** Runs every work item of a range once. */
    public synchronized Kernel execute(Range range) {
        return execute(range, 1);
    }

    /**
     * Runs the whole range several times, with one upload and one download, and returns when it is done. Each pass
     * ends before the next starts.
     *
     * @throws com.aparapi.exception.AparapiKernelFailedException if a work item throws; that exception is its cause
     * @throws dev.kernlift.KernliftException if the kernel may run nowhere, or a device took results with it
     */
    public synchronized Kernel execute(Range range, int passes) {
        return execute("run", range, passes);
    }

    /** Does as {@link #execute(Range)}. A name other than {@code run} gets a warning and is ignored. */
    public synchronized Kernel execute(String entryPoint, Range range) {
        return execute(entryPoint, range, 1);
    }

    /** Does as {@link #execute(Range, int)}. A name other than {@code run} gets a warning and is ignored. */
    public synchronized Kernel execute(String entryPoint, Range range, int passes) {
        runner.execute(this, entryPoint, range, passes);
        return this;
    }

    /** Does as {@link Entry#execute}. */
    public synchronized Kernel execute(Entry entry, Range range) {
        return entry.execute(range);
    }

    /** Makes the range for {@link #execute(int)}: for the first device to be tried, unless a mode is set. */
    protected Range createRange(int size) {
        return runner.createRange(this, size);
    }

    /** Override to return true if {@link #executeFallbackAlgorithm} is to be used before the thread pool. */
    public boolean hasFallbackAlgorithm() {
        return false;
    }

    /** Does the work of one whole pass in place of {@link #run}, on this object and the caller's thread. */
    public void executeFallbackAlgorithm(Range range, int passId) {
    }

    /** Override to keep the kernel off some devices. It is consulted at each execute, unless a mode is set. */
    public boolean isAllowDevice(Device device) {
        return true;
    }

    /** Where the last execute ran. Before any, or after a change of mode or preferences, where the next will start. */
    public final Device getTargetDevice() {
        return runner.targetDevice(this);
    }

    /** Whether {@link #getTargetDevice} is an OpenCL device. */
    public boolean isRunningCL() {
        return getTargetDevice() instanceof OpenCLDevice;
    }

    /** The mode. After an execute in a mode that failed, it is the mode that took over. */
    public EXECUTION_MODE getExecutionMode() {
        return runner.modes().current();
    }

    /** Sets the mode of this instance. */
    public void setExecutionMode(EXECUTION_MODE mode) {
        runner.modes().set(mode);
    }

    /** Sets the mode and forgets those that were added, so that a failure leads straight to {@code JTP}. */
    public void setExecutionModeWithoutFallback(EXECUTION_MODE mode) {
        runner.modes().setAlone(mode);
    }

    /** Sets the mode to {@code JTP}. */
    public void setFallbackExecutionMode() {
        runner.modes().set(EXECUTION_MODE.JTP);
    }

    /** Adds modes to move to, in order, when the current one fails. After the last comes {@code JTP}. */
    public void addExecutionModes(EXECUTION_MODE... modes) {
        runner.modes().add(modes);
    }

    /** Whether an added mode is left. */
    public boolean hasNextExecutionMode() {
        return runner.modes().hasNext();
    }

    /** Moves to the next added mode, if one is left. */
    public void tryNextExecutionMode() {
        runner.modes().advance();
    }

    /** From any thread, ends the running execute after its current pass. It has no effect on a later execute. */
    public void cancelMultiPass() {
        runner.passes().cancel();
    }

    /** 1 if {@link #cancelMultiPass} has been called for the running execute, else 0. */
    public int getCancelState() {
        return runner.passes().isCancelled() ? KernelRunner.CANCEL_STATUS_TRUE : KernelRunner.CANCEL_STATUS_FALSE;
    }

    /**
     * The running pass, or an earlier one if a device runs several at a stretch; -2 while an execute prepares, -1 when
     * there is none. It does not block.
     */
    public int getCurrentPass() {
        return runner.passes().current();
    }

    /** Whether an execute is under way. It does not block. */
    public boolean isExecuting() {
        return getCurrentPass() != -1;
    }

    /**
     * With true, one-dimensional arrays stay on the device: the first execute uploads them all, and after that only
     * {@code put} and {@code get} move them. Call it before the first execute, or after {@link #dispose}.
     */
    public void setExplicit(boolean explicit) {
        runner.setExplicit(explicit);
    }

    /** What {@link #setExplicit} was last given. */
    public boolean isExplicit() {
        return runner.isExplicit();
    }

    /** With true, each execute ends with {@link #cleanUpArrays}. */
    public void setAutoCleanUpArrays(boolean automatic) {
        runner.setAutoCleanUp(automatic);
    }

    /** What {@link #setAutoCleanUpArrays} was last given. */
    public boolean isAutoCleanUpArrays() {
        return runner.isAutoCleanUp();
    }

    /** Frees the device's copies, and points each array argument that is not final at a new array of one element. */
    public synchronized void cleanUpArrays() {
        runner.cleanUpArrays(this);
    }

    /** Frees the device's copies now, fetched or not, and leaves explicit mode. The kernel can execute again. */
    public synchronized void dispose() {
        runner.dispose();
    }

    /**
     * Translates and builds the kernel for a device without running it. For a Java device it does nothing. Null stands
     * for the device on which an execute would start.
     */
    public synchronized Kernel compile(Device device) throws CompileFailedException {
        return compile("run", device);
    }

    /** Does as {@link #compile(Device)}. A name other than {@code run} gets a warning and is ignored. */
    public synchronized Kernel compile(String entryPoint, Device device) throws CompileFailedException {
        runner.compile(this, entryPoint, device);
        return this;
    }

    /** The bytes of private memory that a work item of the built kernel takes at least; 0 in Java. */
    public long getKernelMinimumPrivateMemSizeInUsePerWorkItem(Device device) throws QueryFailedException {
        return new KernelQueries(this, device).privateBytes();
    }

    /** The bytes of local memory that a group of the built kernel takes; 0 in Java. */
    public long getKernelLocalMemSizeInUse(Device device) throws QueryFailedException {
        return new KernelQueries(this, device).localBytes();
    }

    /** The number of which group sizes had best be multiples; 1 in Java. */
    public int getKernelPreferredWorkGroupSizeMultiple(Device device) throws QueryFailedException {
        return new KernelQueries(this, device).preferredGroupMultiple();
    }

    /** The largest group that the built kernel allows, which can be below the device's limit; 0 in Java. */
    public int getKernelMaxWorkGroupSize(Device device) throws QueryFailedException {
        return new KernelQueries(this, device).maxGroupSize();
    }

    /** The group size that the kernel demands: three zeros, since a Java kernel can demand none. */
    public int[] getKernelCompileWorkGroupSize(Device device) throws QueryFailedException {
        return new KernelQueries(this, device).requiredGroupSize();
    }

    /** The milliseconds that the last execute of this class took, preparation included; NaN before any. */
    public double getExecutionTime() {
        return profile().getLastExecutionTime();
    }

    /** The part of {@link #getExecutionTime} that went into translating and building. */
    public double getConversionTime() {
        return profile().getLastConversionTime();
    }

    /** The milliseconds that all executes of this class have taken. */
    public double getAccumulatedExecutionTime() {
        return profile().getAccumulatedTotalTime();
    }

    /** The milliseconds that this class has taken on a device; NaN if it has not run there. */
    public double getAccumulatedExecutionTimeAllThreads(Device device) {
        KernelDeviceProfile there = profile().getDeviceProfile(device);
        return there == null ? Double.NaN : there.getCumulativeElapsedTimeAllGlobal() / KernelProfile.MILLION;
    }

    /** The calling thread's part of {@link #getAccumulatedExecutionTimeAllThreads}. */
    public double getAccumulatedExecutionTimeCurrentThread(Device device) {
        KernelDeviceProfile there = profile().getDeviceProfile(device);
        return there == null ? Double.NaN : there.getCumulativeElapsedTimeAllCurrentThread() / KernelProfile.MILLION;
    }

    /** Sets the one observer of this class, which gets a report after each execute. Null removes it. */
    public void registerProfileReportObserver(IProfileReportObserver observer) {
        profile().setReportObserver(observer);
    }

    /** The last report of this class on a device; null if there is none, or while an observer is registered. */
    public WeakReference<ProfileReport> getProfileReportLastThread(Device device) {
        KernelDeviceProfile there = unobservedProfile(device);
        return there == null ? null : there.getReportLastThread();
    }

    /** As {@link #getProfileReportLastThread}, among the calling thread's executes. */
    public WeakReference<ProfileReport> getProfileReportCurrentThread(Device device) {
        KernelDeviceProfile there = unobservedProfile(device);
        return there == null ? null : there.getReportCurrentThread();
    }

    /**
     * The copies and passes of the last execute, as the device timed them. It is null unless the kernel is explicit
     * and on OpenCL, and empty without the property {@code enableProfiling}.
     */
    public List<ProfileInfo> getProfileInfo() {
        return isExplicit() && isRunningCL() ? runner.events() : null;
    }

    /** The ids that this object sees in Java. */
    public KernelState getKernelState() {
        return new KernelState();
    }

    /**
     * Makes a shallow copy that shares nothing on a device. Java runs work items on such copies, so override this to
     * give each thread scratch objects of its own.
     */
    @Override
    public Kernel clone() {
        try {
            Kernel copy = (Kernel) super.clone();
            copy.item = item.copy();
            copy.runner = runner.copy();
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Does nothing: what is cached of a class cannot go stale, and goes when the class does. */
    public static void invalidateCaches() {
    }

    /** The class, and the devices or the mode that it would use. */
    @Override
    public String toString() {
        return runner.describe(this);
    }

    @Override
    final synchronized Kernel markForUpload(Object array) {
        runner.put(array);
        return this;
    }

    @Override
    final synchronized Kernel download(Object array) {
        runner.get(this, array);
        return this;
    }

    private KernelProfile profile() {
        return KernelManager.instance().getProfile(getClass());
    }

    private KernelDeviceProfile unobservedProfile(Device device) {
        return profile().getReportObserver() == null ? profile().getDeviceProfile(device) : null;
    }
}
