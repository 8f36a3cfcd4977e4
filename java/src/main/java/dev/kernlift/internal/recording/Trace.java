package dev.kernlift.internal.recording;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.NativeLibrary;
import java.util.List;
import java.util.Optional;
import jdk.jfr.FlightRecorder;

/**
 * Tells Flight Recorder of one attempt to run code in one place. Until the recorder has been started, no event class is
 * loaded and nothing is allocated; where its module is absent, nothing of it is touched.
 */
public final class Trace implements AutoCloseable {
    private static final boolean HAS_RECORDER = findRecorder();
    private static final Trace OFF = new Trace(null, null, null);
    private static final Activity[] ACTIVITIES = Activity.values();
    private static final ThreadLocal<Trace> CURRENT = new ThreadLocal<>();
    /** Whether native code reports its activities. */
    private static volatile boolean listening;

    private final String code;
    private final String device;
    private final Trace outer;
    private Object fallback;
    private Object launch;

    private Trace(String code, String device, Trace outer) {
        this.code = code;
        this.device = device;
        this.outer = outer;
    }

    /** Starts an attempt on a device. What native code reports on this thread goes under these names until it ends. */
    public static Trace onDevice(String code, String device) {
        Trace trace = follow() ? open(code, device) : OFF;
        if (trace != OFF) {
            trace.fallback = Events.begin(Activity.FALLBACK, code, device);
        }
        return trace;
    }

    /** Starts a run in Java. */
    public static Trace inJava(String code, String place) {
        Trace trace = isRecording() ? open(code, place) : OFF;
        if (trace != OFF) {
            trace.launch = Events.begin(Activity.LAUNCH, code, place);
        }
        return trace;
    }

    /** Records that a device which was wanted is not there. */
    public static void missing(String code, List<Diagnostic> reasons) {
        if (isRecording()) {
            endFallback(Events.begin(Activity.FALLBACK, code, null), reasons);
        }
    }

    /** Has native code report its activities exactly if a recording wants them, and says whether one does. */
    public static boolean follow() {
        boolean recording = isRecording();
        if (recording != listening) {
            setListening(recording);
        }
        return recording;
    }

    /** Records that the attempt on a device came to nothing. */
    public void failed(List<Diagnostic> reasons) {
        endFallback(fallback, reasons);
    }

    /** Records that the run in Java is over. */
    public void ran(long items) {
        if (launch != null) {
            Events.end(launch, items, "");
        }
    }

    @Override
    public void close() {
        if (this != OFF) {
            CURRENT.set(outer);
        }
    }

    /** Called from native code. Null unless a recording wants the activity. */
    static Object begin(int activity) {
        Trace trace = CURRENT.get() == null ? OFF : CURRENT.get();
        return Events.begin(ACTIVITIES[activity], trace.code, trace.device);
    }

    /** Called from native code, with what {@link #begin} gave. */
    static void end(Object begun, long amount, String detail) {
        Events.end(begun, amount, detail);
    }

    private static Trace open(String code, String device) {
        Trace trace = new Trace(code, device, CURRENT.get());
        CURRENT.set(trace);
        return trace;
    }

    private static void endFallback(Object begun, List<Diagnostic> reasons) {
        if (begun != null && !reasons.isEmpty()) {
            Events.end(begun, reasons.get(0).code(), reasons.get(0).toString());
        }
    }

    private static boolean isRecording() {
        return HAS_RECORDER && FlightRecorder.isInitialized() && Events.isAnyEnabled();
    }

    private static synchronized void setListening(boolean wanted) {
        if (NativeLibrary.isLoaded()) {
            listen(wanted);
        }
        listening = wanted;
    }

    private static boolean findRecorder() {
        Optional<Module> recorder = ModuleLayer.boot().findModule("jdk.jfr");
        return recorder.isPresent() && Trace.class.getModule().canRead(recorder.get());
    }

    private static native void listen(boolean wanted);
}
