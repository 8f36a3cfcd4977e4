package dev.kernlift.internal.launch;

import dev.kernlift.internal.base.DiagnosticException;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.recording.Trace;
import dev.kernlift.internal.settings.CacheFolder;
import dev.kernlift.internal.settings.Settings;
import dev.kernlift.internal.standin.RandomStandIns;
import dev.kernlift.internal.standin.StandIns;
import dev.kernlift.internal.standin.StreamStandIn;
import dev.kernlift.internal.standin.StrictLogarithm;
import dev.kernlift.internal.standin.StringStandIns;
import dev.kernlift.internal.upcall.AtomicChanges;
import dev.kernlift.internal.upcall.AtomicTurn;
import dev.kernlift.internal.upcall.Background;
import dev.kernlift.internal.upcall.ClassFiles;
import dev.kernlift.internal.upcall.Heap;
import dev.kernlift.internal.upcall.ObjectIndex;
import dev.kernlift.internal.upcall.Reach;
import dev.kernlift.internal.upcall.Rows;
import dev.kernlift.internal.upcall.Scatter;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.util.List;

/**
 * Runs one kernel object on one OpenCL device at a time. Translations and builds belong to the kernel's class, so a
 * binding costs nothing to make and, in implicit mode, holds nothing between launches. In explicit mode it holds the
 * device's copies of one-dimensional arrays until it is closed or collected.
 *
 * <p>Whatever a kernel or a device does wrong is an {@link Outcome}, never an exception. Calls on one binding take
 * turns; different bindings run side by side.
 */
public final class DeviceBinding implements AutoCloseable {
    private static final int NO_DEVICE = -1;

    /** The native side holds classes weakly, and frees the programs of those that have been unloaded. */
    private static final ClassValue<Long> CLASSES = new ClassValue<>() {
        @Override
        protected Long computeValue(Class<?> type) {
            return programsOf(type);
        }
    };

    private final Object kernel;
    /** From {@link #programsOf}, or 0 for those of the kernel's class. */
    private final long givenPrograms;
    private volatile long classPrograms;
    /** The native record of the arrays on a device, or 0. */
    private long residency;
    private Cleaner.Cleanable release;
    /** Where the last launch ran, if it did. */
    private DeviceInfo lastDevice;

    /** Binds to an object whose class has a {@code run()} method. Nothing is read or loaded yet. */
    public DeviceBinding(Object kernel) {
        this(kernel, 0);
    }

    /** Binds to an object that shares its translations only with those given the same {@link #programsOf}. */
    public DeviceBinding(Object kernel, long programs) {
        this.kernel = kernel;
        givenPrograms = programs;
    }

    /** The translations of kernels of the first class that hold the others, until one of the classes is unloaded. */
    public static long programsOf(Class<?>... classes) {
        return register(classes, CacheFolder.path(Settings.get()));
    }

    /**
     * Runs the kernel and waits for it. Results that wait on another device, or from explicit mode when this launch is
     * implicit, are brought home first. So are all results when the launch is refused or fails.
     */
    public synchronized Outcome run(DeviceInfo device, Launch launch) {
        if (launch.isEmpty()) {
            return Outcome.QUIET;
        }
        if (launch.isExplicit() && residency == 0) {
            residency = Residencies.create();
            release = Residencies.freeAfter(this, residency);
        }
        Outcome outcome = runOnce(device, launch);
        return outcome.isOutOfMemory() ? runWithMoreRoom(device, launch, outcome) : outcome;
    }

    /**
     * Does as a new binding's {@link #run}, in implicit mode and without a gate, but mostly needs none. It reports no
     * times unless it builds.
     */
    public static Outcome run(Object kernel, long programs, DeviceInfo device, Launch launch) {
        if (launch.isEmpty()) {
            return Outcome.QUIET;
        }
        Outcome outcome = orQuiet(run(programs, kernel, 0, device.index(), launch.encode(device), null, false));
        return outcome.isOutOfMemory() ? new DeviceBinding(kernel, programs).runWithMoreRoom(device, launch, outcome)
                : outcome;
    }

    /** Has the next explicit launch take the array's contents from Java, in place of any results on the device. */
    public synchronized void put(Object array) {
        if (residency != 0 && array != null) {
            Residencies.put(residency, array);
        }
    }

    /**
     * Copies an array from the device, if it is there and has not been {@code put} since.
     *
     * @return {@code DONE}, or {@code LOST}
     */
    public synchronized Outcome get(Object array) {
        Outcome outcome = new Outcome();
        if (residency != 0 && array != null) {
            Trace.follow();
            Residencies.get(residency, array, outcome);
        }
        return outcome;
    }

    /**
     * Copies every unfetched result into its Java array and forgets the device's copies. Call it before running the
     * kernel in Java.
     *
     * @return {@code DONE}, or {@code LOST}
     */
    public synchronized Outcome bringHome() {
        Outcome outcome = new Outcome();
        if (residency != 0) {
            Residencies.bringHome(residency, outcome);
        }
        return outcome;
    }

    /**
     * Translates the kernel and builds its plain variant, without running it.
     *
     * @return {@code DONE} with the source and the limits, {@code REFUSED} or a failure
     */
    public Outcome compile(DeviceInfo device) {
        int[] one = {1};
        Trace.follow();
        return compile(programs(), kernel, device.index(), new Launch(one, one).encode(device));
    }

    /**
     * What this launch would do: the annotated source, the copies, the checks and the optimisations; or else the
     * diagnostics. Nothing is built or run.
     *
     * @param device null for a typical GPU
     */
    public String explain(DeviceInfo device, Launch launch) {
        if (!NativeLibrary.isLoaded()) {
            return NativeLibrary.failure().orElseThrow().toString();
        }
        if (launch.isEmpty()) {
            return "The launch has no work items, so nothing is copied or run.\n";
        }
        Outcome outcome = explain(programs(), kernel, indexOf(device), launch.encode(device));
        if (outcome.source().isEmpty()) {
            return new DiagnosticException(outcome.reasons()).getMessage();
        }
        return outcome.source().orElseThrow();
    }

    /** Queues the kernel in a batch, as {@link BatchQueue#enqueue} does. */
    public Outcome enqueue(BatchQueue queue, Launch launch, int ticket) {
        return queue.enqueue(kernel, programs(), launch, ticket);
    }

    /** The array fields of the kernel object itself that its code uses; none if it cannot be translated. */
    public List<Field> arrayFields() {
        return NativeLibrary.isLoaded() ? List.of(arrayFields(programs(), kernel)) : List.of();
    }

    /** Frees the device's copies, with any results not yet fetched. The binding can be used again. */
    @Override
    public synchronized void close() {
        if (residency != 0) {
            residency = 0;
            release.clean();
        }
    }

    /** How native code names a device, or the lack of one. */
    static int indexOf(DeviceInfo device) {
        return device == null ? NO_DEVICE : device.index();
    }

    /** Frees what dropped kernels hold, and then what {@code Resident} does. */
    private Outcome runWithMoreRoom(DeviceInfo device, Launch launch, Outcome failure) {
        Outcome outcome = Residencies.makeRoom() ? runOnce(device, launch).after(failure) : failure;
        if (!outcome.isOutOfMemory() || !ResidentArray.isAnyKept()) {
            return outcome;
        }
        try (ResidentArray.HostAccess leave = new ResidentArray.HostAccess()) {
            return leave.outcome().status() == Outcome.Status.LOST ? leave.outcome()
                    : runOnce(device, launch).after(outcome);
        }
    }

    private Outcome runOnce(DeviceInfo device, Launch launch) {
        Outcome outcome = orQuiet(run(programs(), kernel, residency, device.index(), launch.encode(device),
                launch.gatekeeper(device == lastDevice), true));
        lastDevice = outcome.status() == Outcome.Status.DONE ? device : null;
        return outcome;
    }

    private static Outcome orQuiet(Outcome outcome) {
        return outcome == null ? Outcome.QUIET : outcome;
    }

    private long programs() {
        if (givenPrograms != 0) {
            return givenPrograms;
        }
        if (classPrograms == 0) {
            classPrograms = CLASSES.get(kernel.getClass());
        }
        return classPrograms;
    }

    /** Naming them here keeps a tool that drops unused classes from a jar from dropping these. */
    static List<Class<?>> calledFromNativeCode() {
        return List.of(AtomicChanges.class, AtomicTurn.class, Background.class, ClassFiles.class,
                DiagnosticException.class, Heap.class, ObjectIndex.class, Reach.class, Rows.class, Scatter.class,
                StandIns.class, StringStandIns.class, RandomStandIns.class, StreamStandIn.class, StrictLogarithm.class);
    }

    private static native long register(Class<?>[] classes, String cacheFolder);

    /** Null where there is nothing to report. */
    private static native Outcome run(long programs, Object kernel, long residency, int device, int[] request,
            Launch launch, boolean wantsTimes);

    private static native Outcome compile(long programs, Object kernel, int device, int[] request);

    private static native Outcome explain(long programs, Object kernel, int device, int[] request);

    private static native Field[] arrayFields(long programs, Object kernel);
}
