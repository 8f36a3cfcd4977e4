package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.internal.opencl.DeviceViews;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.base.Cancellation;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.chain.Claim;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.chain.History;
import dev.kernlift.internal.chain.LastLaunch;
import dev.kernlift.internal.chain.Step;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.Passes;
import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import dev.kernlift.internal.settings.CacheFolder;
import dev.kernlift.internal.settings.LateSettings;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The state behind one kernel object. Whatever executes, compiles or moves arrays needs the kernel's monitor; the
 * rest may be called from any thread.
 */
public final class KernelRunner {
    /** What {@link Kernel#getCurrentPass} gives before the first pass of an execute has started. */
    public static final int PASS_ID_PREPARING_EXECUTION = Passes.PREPARING;
    /** What {@link Kernel#getCurrentPass} gives when no execute is running. */
    public static final int PASS_ID_COMPLETED_EXECUTION = Passes.IDLE;
    /** What {@link Kernel#getCancelState} gives unless the running execute has been cancelled. */
    public static final int CANCEL_STATUS_FALSE = 0;
    /** What {@link Kernel#getCancelState} gives once it has. */
    public static final int CANCEL_STATUS_TRUE = 1;
    /** A kernel class or lambda that is first used while this is true does without the compile cache. */
    @SuppressWarnings("checkstyle:StaticVariableName")
    public static boolean BINARY_CACHING_DISABLED;

    private static final ClassValue<LateSettings> LATE_SETTINGS = new ClassValue<>() {
        @Override
        protected LateSettings computeValue(Class<?> type) {
            return new LateSettings();
        }
    };
    private static final boolean REPORTS =
            Config.enableExecutionModeReporting || Config.dumpProfileOnExecution || Config.enableProfilingCSV;

    final KernelUser user = new KernelUser();
    private final ExecutionModes modes;
    private volatile Passes passes = new Passes();
    private volatile boolean explicit;
    private volatile boolean autoCleanUp;
    private volatile LastPlace lastPlace;
    private DeviceBinding binding;
    /** Null until it is wanted, which for the thread pool's clones is never. */
    private StageEnds stages;
    /** Once a device has run the kernel with automatic copies, they go on until it is disposed. */
    private boolean copiesAutomatically;
    private Range ownRange;
    private Range shownRange;
    private KernelJob job;
    private Chain lastChain;
    /** What the manager last gave for the kernel's class. A subclass of it is asked at each execute. */
    private KernelManager manager;
    private KernelPreferences classPreferences;
    private KernelProfile classProfile;
    private LateSettings lateSettings;
    /** The last plans for a range without a device and with one, since most executes repeat the one before. */
    private volatile KernelRoute free;
    private volatile KernelRoute pinned;

    static {
        CacheFolder.forbidWhile(new CacheSwitch());
        Claim.setKernels(new DeferredExecute.Calls());
        if (Config.dumpProfilesOnExit) {
            Reports.printSummaryOnExit();
        }
    }

    /** A lambda in its place would add milliseconds to a program's start. */
    private static final class CacheSwitch implements BooleanSupplier {
        @Override
        public boolean getAsBoolean() {
            return BINARY_CACHING_DISABLED;
        }
    }

    /** Where the last execute ran, and under which modes and preferences. */
    private static final class LastPlace {
        private final Device device;
        private final Outcome outcome;
        private final History history;
        private final int modeChanges;

        LastPlace(Device device, Outcome outcome, History history, int modeChanges) {
            this.device = device;
            this.outcome = outcome;
            this.history = history;
            this.modeChanges = modeChanges;
        }
    }

    public KernelRunner() {
        this(new ExecutionModes());
    }

    private KernelRunner(ExecutionModes modes) {
        this.modes = modes;
    }

    /** The same settings, with nothing on a device. */
    public KernelRunner copy() {
        KernelRunner copy = new KernelRunner(modes.copy());
        copy.shownRange = shownRange;
        if (explicit || autoCleanUp) {
            copy.explicit = explicit;
            copy.autoCleanUp = autoCleanUp;
        }
        return copy;
    }

    public void execute(Kernel kernel, String entryPoint, Range range, int passCount) {
        long start = System.nanoTime();
        Grid grid = job == null ? KernelAccess.gridOf(range) : job.gridOf(range);
        if (passCount < 0) {
            throw new IllegalArgumentException("the number of passes cannot be " + passCount);
        }
        checkEntryPoint(kernel, entryPoint);
        Cancellation cancellation = Cancellation.current();
        if (cancellation != null) {
            cancellation.begin();
        }
        boolean isOutermost = user.takeForExecute();
        passes.begin();
        try {
            throwIfFailed(kernel, range, run(kernel, range, grid, passCount, start));
        } finally {
            passes.end();
            if (isOutermost) {
                user.giveBack();
            }
            if (cancellation != null) {
                cancellation.end();
            }
        }
        if (kernel.isAutoCleanUpArrays()) {
            kernel.cleanUpArrays();
        }
    }

    public void compile(Kernel kernel, String entryPoint, Device named) throws CompileFailedException {
        long start = System.nanoTime();
        checkEntryPoint(kernel, entryPoint);
        Device device = orExpected(kernel, named);
        Outcome outcome = build(kernel, device);
        if (outcome != null) {
            KernelProfile profile = KernelManager.instance().getProfile(kernel.getClass());
            profile.select(device).record(stages().onDevice(start, start, outcome));
        }
    }

    public String explain(Kernel kernel, Range range) {
        Grid grid = KernelAccess.gridOf(range);
        KernelRoute plan = plan(kernel, preferences(kernel), range.getDevice());
        int step = plan.route().firstOpenClStep();
        return new DeviceBinding(kernel).explain(plan.route().firstDevice(),
                new KernelJob(kernel, plan, range, grid, 1).launchFor(step));
    }

    public Range createRange(Kernel kernel, int size) {
        ownRange = Range.create(KernelRoute.isAutomatic(modes.current()) ? expectedDevice(kernel, false) : null, size);
        return ownRange;
    }

    /** Null only if the class's preferences leave the kernel no device. */
    public Device targetDevice(Kernel kernel) {
        LastPlace last = lastPlace;
        if (last != null && last.modeChanges == modes.changes() && last.history == preferences(kernel).history()) {
            return last.device;
        }
        return expectedDevice(kernel, true);
    }

    public String describe(Kernel kernel) {
        String name = kernel.getClass().getName();
        name = name.substring(name.lastIndexOf('.') + 1);
        if (!KernelRoute.isAutomatic(modes.current())) {
            return name + ", mode=" + modes.current();
        }
        return name + ", devices=" + Reports.names(preferences(kernel).getPreferredDevices(kernel));
    }

    public void put(Object array) {
        if (mayBeResident(array)) {
            new ResidentArray(array).send();
        }
        if (binding != null) {
            binding.put(array);
        }
    }

    public void get(Kernel kernel, Object array) {
        if (mayBeResident(array)) {
            checkForLoss(kernel, new ResidentArray(array).fetch());
        }
        if (binding != null) {
            checkForLoss(kernel, binding.get(array));
        }
    }

    /** Results are fetched first, since the arrays that stay in their fields must not lose them. */
    public void cleanUpArrays(Kernel kernel) {
        if (binding == null) {
            return;
        }
        checkForLoss(kernel, binding.bringHome());
        for (Field field : binding.arrayFields()) {
            if (!Modifier.isFinal(field.getModifiers()) && LoadedCode.open(field)) {
                Fields.write(field, kernel, Array.newInstance(field.getType().getComponentType(), 1));
            }
        }
    }

    public void dispose() {
        if (binding != null) {
            binding.close();
        }
        explicit = false;
        copiesAutomatically = false;
    }

    public List<ProfileInfo> events() {
        LastPlace last = lastPlace;
        return Reports.profileInfo(last == null || last.outcome == null ? List.of() : last.outcome.events());
    }

    /** Null before the first execute. */
    public Execution lastExecution() {
        return lastChain == null ? null : lastChain.execution();
    }

    public ExecutionModes modes() {
        return modes;
    }

    public Passes passes() {
        return passes;
    }

    /** The range that the kernel's {@code KernelState} reports, or null. */
    public Range shownRange() {
        return shownRange;
    }

    public void setShownRange(Range range) {
        shownRange = range;
    }

    public boolean isExplicit() {
        return explicit;
    }

    public void setExplicit(boolean value) {
        explicit = value;
    }

    public boolean isAutoCleanUp() {
        return autoCleanUp;
    }

    public void setAutoCleanUp(boolean value) {
        autoCleanUp = value;
    }

    /** The device, or for null the one on which an execute would start. */
    Device orExpected(Kernel kernel, Device device) {
        return device != null ? device : expectedDevice(kernel, false);
    }

    /** Null for a Java device, and for none. */
    Outcome build(Kernel kernel, Device device) throws CompileFailedException {
        if (device == null || device instanceof JavaDevice) {
            return null;
        }
        DeviceInfo info = DeviceViews.infoOf(device);
        if (info == null) {
            throw compileFailure(kernel, new Execution(List.of(), List.of(DeviceViews.unknown(device))));
        }
        Outcome outcome = binding(kernel).compile(info);
        if (Config.enableShowGeneratedOpenCL) {
            Reports.showSource(kernel, outcome);
        }
        if (outcome.status() != Outcome.Status.DONE) {
            throw compileFailure(kernel,
                    new Execution(List.of(Step.on(info).attempt(false, outcome.diagnostics())), List.of()));
        }
        return outcome;
    }

    /** An execute of one pass for a batch to queue; null if anything is to see it run. */
    Deferred defer(Kernel kernel, Range range) {
        Grid grid = job == null ? KernelAccess.gridOf(range) : job.gridOf(range);
        prepare(kernel, range, grid, 1);
        boolean isWatched = REPORTS || Config.enableProfiling || Config.enableShowGeneratedOpenCL
                || classProfile.getReportObserver() != null;
        return explicit || autoCleanUp || isWatched || grid.items() == 0 ? null : new DeferredExecute(
                kernel, range, job, Chain.deviceForQueueing(job.plan().route(), classPreferences.history()));
    }

    /** Keeps the record of such an execute, and throws if it threw. */
    void concludeDeferred(Kernel kernel, Range range, KernelJob deferred, Outcome outcome) {
        job = deferred;
        LastLaunch last = lastLaunch();
        boolean repeats = last != null && last.ranFirstOn(job.plan().route(), classPreferences.history());
        Fault fault = finish(kernel, repeats ? last : null, outcome, modes.changes(), System.nanoTime());
        throwIfFailed(kernel, range, fault);
    }

    boolean keepsArraysOnDevice() {
        return explicit && !copiesAutomatically;
    }

    /** Whether {@code execute(int)} made the range, for an OpenCL device. */
    boolean madeForDevice(Range range) {
        return range == ownRange && range.getDevice() != null && range.isLocalIsDerived();
    }

    /** Lets a clone that runs another kernel's work items follow and cancel that kernel's passes. */
    void followPasses(KernelRunner original) {
        passes = original.passes;
        job = null;
    }

    DeviceBinding binding(Kernel kernel) {
        return binding != null ? binding : bind(kernel);
    }

    private DeviceBinding bind(Kernel kernel) {
        binding = new DeviceBinding(kernel);
        return binding;
    }

    Outcome bringHome() {
        return binding == null ? null : binding.bringHome();
    }

    private StageEnds stages() {
        if (stages == null) {
            stages = new StageEnds();
        }
        return stages;
    }

    private boolean mayBeResident(Object array) {
        return explicit && ResidentArray.isAnyKept() && array != null && ResidentArray.canKeep(array);
    }

    /**
     * What only a first launch needs is in methods of its own, which the JIT leaves out. It would inline any
     * constructor, and while it compiles, a CPU device has a core less.
     */
    private Fault run(Kernel kernel, Range range, Grid grid, int passCount, long start) {
        int modeChanges = modes.changes();
        prepare(kernel, range, grid, passCount);
        LastLaunch last = lastLaunch();
        Outcome tried = last == null ? null : last.follow(job, job.plan().route(), classPreferences.history());
        return finish(kernel, last, tried, modeChanges, start);
    }

    /** Has {@link #job} serve this execute. */
    private void prepare(Kernel kernel, Range range, Grid grid, int passCount) {
        if (manager != KernelManager.instance() || manager.getClass() != KernelManager.class) {
            askManager(kernel);
        }
        lateSettings.countLaunch();
        KernelRoute plan = plan(kernel, classPreferences, range.getDevice());
        if (job == null || !job.serves(plan, range, grid, passCount)) {
            makeJob(kernel, plan, range, grid, passCount);
        }
        job.use(range);
    }

    private LastLaunch lastLaunch() {
        return lastChain == null ? job.plan().lastLaunch : lastChain.lastLaunch();
    }

    /** {@code tried} is what the first device has reported, or null. */
    private Fault finish(Kernel kernel, LastLaunch last, Outcome tried, int modeChanges, long start) {
        if (last != null && tried != null && tried.isUneventful() && hasRunIn(modeChanges)) {
            conclude(kernel, lastPlace.device, tried, stages().onDevice(start, start, tried));
            return null;
        }
        return runChain(kernel, job.plan(), last, tried, modeChanges, start);
    }

    private static void throwIfFailed(Kernel kernel, Range range, Fault fault) {
        if (fault != null) {
            throw new AparapiKernelFailedException(fault.culprit(range.getDims()) + " of "
                    + kernel.getClass().getName() + " threw " + fault.exception(), fault.exception());
        }
    }

    private boolean hasRunIn(int modeChanges) {
        return lastPlace != null && lastPlace.modeChanges == modeChanges;
    }

    private void askManager(Kernel kernel) {
        manager = KernelManager.instance();
        classPreferences = manager.getPreferences(kernel);
        classProfile = manager.getProfile(kernel.getClass());
        lateSettings = LATE_SETTINGS.get(kernel.getClass());
    }

    private void makeJob(Kernel kernel, KernelRoute plan, Range range, Grid grid, int passCount) {
        job = new KernelJob(kernel, plan, range, grid, passCount);
    }

    private Fault runChain(Kernel kernel, KernelRoute plan, LastLaunch last, Outcome tried, int modeChanges,
            long start) {
        History history = classPreferences.history();
        boolean isAsBefore = last != null && hasRunIn(modeChanges);
        KernelJob current = job;
        Chain chain = new Chain(current, plan.route(), history);
        int step = -1;
        try {
            step = chain.run(last, tried);
        } finally {
            if (!isAsBefore || chain.lastLaunch() != last) {
                land(chain, plan, step, history, modeChanges);
            }
        }
        if (step > 0 && plan.mode(step) != plan.mode(0)) {
            modes.fallTo(plan.mode(step));
        }
        Outcome outcome = chain.outcome();
        conclude(kernel, plan.device(step), outcome, outcome == null ? stages().inJava(start, current.javaStart())
                : stages().onDevice(start, chain.turnedAt(start), outcome));
        return chain.fault();
    }

    /** Keeps the record of an execute that was not just like the one before. {@code step} is -1 if it ran nowhere. */
    private void land(Chain chain, KernelRoute plan, int step, History history, int modeChanges) {
        lastChain = chain;
        lastPlace = step < 0 ? null : new LastPlace(plan.device(step), chain.outcome(), history, modeChanges);
        if (chain.outcome() != null && chain.lastLaunch() != plan.lastLaunch) {
            plan.lastLaunch = chain.lastLaunch();
        }
    }

    /** {@code outcome} is null after a run in Java. */
    private void conclude(Kernel kernel, Device device, Outcome outcome, long[] stageEnds) {
        copiesAutomatically |= outcome != null && !explicit;
        KernelDeviceProfile profile = classProfile.select(device);
        profile.record(stageEnds);
        if (REPORTS) {
            Reports.afterExecute(kernel, device, profile, outcome);
        }
    }

    private KernelRoute plan(Kernel kernel, KernelPreferences preferences, Device device) {
        KernelRoute plan = device == null ? free : pinned;
        if (plan != null && plan.isCurrent(kernel, modes, preferences, device)) {
            return plan;
        }
        // A manager may give several classes the same preferences.
        boolean shares = device == null && preferences.getKernelClass() == kernel.getClass();
        plan = shares && plan == null ? preferences.usualPlan : null;
        if (plan == null || !plan.isCurrent(kernel, modes, preferences, null)) {
            plan = new KernelRoute(kernel, modes, preferences, device);
            if (shares && plan.isUsual()) {
                preferences.usualPlan = plan;
            }
        }
        if (device == null) {
            free = plan;
        } else {
            pinned = plan;
        }
        return plan;
    }

    private Device expectedDevice(Kernel kernel, boolean heedRefusal) {
        KernelPreferences preferences = preferences(kernel);
        KernelRoute plan = plan(kernel, preferences, null);
        return plan.device(Chain.expectedStep(plan.route(), preferences.history(), heedRefusal));
    }

    private static KernelPreferences preferences(Kernel kernel) {
        return KernelManager.instance().getPreferences(kernel);
    }

    private static void checkEntryPoint(Kernel kernel, String entryPoint) {
        if (!"run".equals(entryPoint) && Warnings.isFirst(kernel.getClass(), "entry point")) {
            Warnings.give(new Diagnostic(Codes.ENTRY_POINT_IGNORED, Diagnostic.Stage.LAUNCH,
                    kernel.getClass().getName() + " runs run(), not the entry point \"" + entryPoint + "\"",
                    "Make a kernel class for each entry point, or choose in run() by the value of a field."));
        }
    }

    private static void checkForLoss(Kernel kernel, Outcome outcome) {
        if (outcome.status() == Outcome.Status.LOST) {
            throw Chain.loss(kernel.getClass().getName(), new Execution(List.of(), outcome.diagnostics()),
                    outcome.lostArrays());
        }
    }

    private static CompileFailedException compileFailure(Kernel kernel, Execution record) {
        return new CompileFailedException(
                new KernliftException(kernel.getClass().getName() + " could not be compiled", record, List.of()));
    }
}
