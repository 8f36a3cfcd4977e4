package dev.kernlift.internal.launch;

import dev.kernlift.Diagnostic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How one call into the native library ended. Native code fills it in, and it does not change afterwards. */
public final class Outcome {
    /** The endings, in the order of {@code runtime::Status}. */
    public enum Status {
        /** The call did what it was asked. */
        DONE,
        /** A work item threw {@link #exception()}. What the items wrote stands, and no other device is to be tried. */
        THREW,
        /** The kernel, with the objects that it reaches now, cannot run on any device. Asking again is cheap. */
        REFUSED,
        /** The device cannot run this class. Another can start from Java's arrays. */
        FAILED_LASTING,
        /** The device could not run this launch, but may run the next. Another can start from Java's arrays. */
        FAILED_PASSING,
        /** The device failed and took {@link #lostArrays()} with it. The launch must not be repeated elsewhere. */
        LOST,
    }

    /** Of every launch that has neither remarks nor times to report. */
    public static final Outcome QUIET = new Outcome();

    private static final Status[] STATUSES = Status.values();
    private static final int OUT_OF_MEMORY = 303;
    private static final int RESULTS_LOST = 304;

    private Status status = Status.DONE;
    // Null stands for none, so that a launch with nothing to report sets nothing.
    private List<Diagnostic> diagnostics;
    private List<String> lostArrays;
    private List<String> spoiledArrays;
    private List<DeviceEvent> events;
    private Throwable exception;
    private int[] item;
    private String source;
    private KernelLimits limits;
    private long translateNanos;
    private long generateNanos;
    private long buildNanos;

    Outcome() {
    }

    /** How the call ended. */
    public Status status() {
        return status;
    }

    /** The reasons for a refusal, failure or loss. After a launch that ran, remarks such as inexact arithmetic. */
    public List<Diagnostic> diagnostics() {
        return diagnostics == null ? List.of() : diagnostics;
    }

    /** For {@link Status#LOST}, the arrays as the user's code names them. */
    public List<String> lostArrays() {
        return lostArrays == null ? List.of() : lostArrays;
    }

    /** After a failure, the arrays that hold some results, and are right only once the launch has run elsewhere. */
    public List<String> spoiledArrays() {
        return spoiledArrays == null ? List.of() : spoiledArrays;
    }

    /** For {@link Status#THREW}, what Java would have thrown; its stack ends in {@code run()}. */
    public Throwable exception() {
        return exception;
    }

    /** For {@link Status#THREW}, the work item's three global ids. */
    public int[] item() {
        return item.clone();
    }

    /** The OpenCL C, if this call built it or was {@link DeviceBinding#compile}. */
    public Optional<String> source() {
        return Optional.ofNullable(source);
    }

    /** What the built kernel allows and needs, after a {@link DeviceBinding#compile} that is done. */
    public KernelLimits limits() {
        return limits;
    }

    /** The copies and kernel runs of a profiled launch, in order. */
    public List<DeviceEvent> events() {
        return events == null ? List.of() : List.copyOf(events);
    }

    /** The time taken to read the kernel object, translating it if its shape is new; 0 for a repeat. */
    public long translateNanos() {
        return translateNanos;
    }

    /** The time taken to plan the launch and write OpenCL C. */
    public long generateNanos() {
        return generateNanos;
    }

    /** The time that the driver took to open the device and build. */
    public long buildNanos() {
        return buildNanos;
    }

    /** Whether the launch ran, with no diagnostic and no events to report. */
    public boolean isUneventful() {
        return diagnostics == null && events == null;
    }

    /** This failure, for a caller that does not need the arrays which it has lost or spoiled. */
    public Outcome withoutDamage() {
        Outcome harmless = new Outcome();
        harmless.status = status == Status.LOST ? Status.FAILED_PASSING : status;
        harmless.diagnostics = new ArrayList<>(diagnostics());
        harmless.diagnostics.removeIf(diagnostic -> diagnostic.code() == RESULTS_LOST);
        return harmless;
    }

    Diagnostic[] reasons() {
        return diagnostics().toArray(new Diagnostic[0]);
    }

    boolean isOutOfMemory() {
        return status == Status.FAILED_PASSING && diagnostics.get(0).code() == OUT_OF_MEMORY;
    }

    /** This, as the outcome of a second try: what the first spoiled stays so unless this one ran. */
    Outcome after(Outcome first) {
        if (status != Status.DONE && first.spoiledArrays != null) {
            List<String> both = new ArrayList<>(first.spoiledArrays);
            both.addAll(spoiledArrays());
            spoiledArrays = both;
        }
        return this;
    }

    /** This, with further reasons after its own. */
    Outcome because(List<Diagnostic> reasons) {
        List<Diagnostic> both = new ArrayList<>(diagnostics());
        both.addAll(reasons);
        diagnostics = both;
        return this;
    }

    // Native code calls the rest, and sets the times directly.

    /** Not called for {@code DONE} with no remarks. */
    void setStatus(int ordinal, Diagnostic[] reasons, String[] lost) {
        status = STATUSES[ordinal];
        diagnostics = List.of(reasons);
        lostArrays = List.of(lost);
    }

    void setSpoiledArrays(String[] names) {
        spoiledArrays = List.of(names);
    }

    void setException(Throwable thrown, StackTraceElement[] stack, int x, int y, int z) {
        thrown.setStackTrace(stack);
        exception = thrown;
        item = new int[] {x, y, z};
    }

    void setSource(String text) {
        source = text;
    }

    void setLimits(long groupSize, long groupMultiple, long localBytes, long privateBytes) {
        limits = new KernelLimits(groupSize, groupMultiple, localBytes, privateBytes);
    }

    void addEvent(int kind, String label, long queued, long submitted, long started, long ended) {
        if (events == null) {
            events = new ArrayList<>();
        }
        events.add(new DeviceEvent(DeviceEvent.Kind.values()[kind], label, queued, submitted, started, ended));
    }
}
