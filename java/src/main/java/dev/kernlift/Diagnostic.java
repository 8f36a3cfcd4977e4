package dev.kernlift;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * What went wrong, where, and what to do about it. Immutable. Text that does not apply is empty, never null.
 */
public final class Diagnostic implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The step at which a diagnostic arose. */
    public enum Stage {
        // In the order of the native library's Stage.

        /** Reading {@code kernlift.*} properties and variables. */
        SETTINGS,
        /** Loading libraries and finding devices. */
        DISCOVERY,
        /** Turning bytecode into OpenCL C. */
        TRANSLATION,
        /** Comparing what a kernel needs with what a device has. */
        CAPABILITY,
        /** The driver's build of the generated source. */
        BUILD,
        /** Moving data to or from a device. */
        TRANSFER,
        /** Running the kernel. */
        LAUNCH
    }

    private final int code;
    private final Stage stage;
    private final String cause;
    private final String remedy;
    private final String device;
    private final String log;
    private final String sourceFile;
    private final StackTraceElement[] path;

    /**
     * Makes a diagnostic that involves no device and no line of Java.
     *
     * @param code its stable number
     * @param stage where it arose
     * @param cause what went wrong
     * @param remedy what to do about it
     */
    public Diagnostic(int code, Stage stage, String cause, String remedy) {
        this(code, stage.ordinal(), new String[] {cause, remedy, "", "", ""}, new StackTraceElement[0]);
    }

    /** Also called by the native library. The texts are the cause, remedy, device, log and source file. */
    private Diagnostic(int code, int stage, String[] texts, StackTraceElement[] path) {
        this.code = code;
        this.stage = Stage.values()[stage];
        this.cause = Objects.requireNonNull(texts[0], "cause");
        this.remedy = Objects.requireNonNull(texts[1], "remedy");
        this.device = Objects.requireNonNull(texts[2], "device");
        this.log = Objects.requireNonNull(texts[3], "log");
        this.sourceFile = texts[4];
        this.path = path;
    }

    /**
     * Names the device involved.
     *
     * @param description the device with its driver and versions
     * @return a copy with that device
     */
    public Diagnostic withDevice(String description) {
        return new Diagnostic(code, stage.ordinal(), new String[] {cause, remedy, description, log, sourceFile}, path);
    }

    /**
     * Adds another program's own words.
     *
     * @param words what a driver or the dynamic linker said
     * @return a copy with that log
     */
    public Diagnostic withLog(String words) {
        return new Diagnostic(code, stage.ordinal(), new String[] {cause, remedy, device, words, sourceFile}, path);
    }

    /**
     * Names the Java line to blame.
     *
     * @param frames the call path, innermost first
     * @return a copy with that path
     */
    public Diagnostic withPath(List<StackTraceElement> frames) {
        return new Diagnostic(code, stage.ordinal(), texts(), List.copyOf(frames).toArray(new StackTraceElement[0]));
    }

    /**
     * Gives the stable number, which the manual lists.
     *
     * @return 105 for the diagnostic that is printed as {@code KL105}
     */
    public int code() {
        return code;
    }

    /**
     * Gives the step at which this arose.
     *
     * @return the stage
     */
    public Stage stage() {
        return stage;
    }

    /**
     * Says what went wrong.
     *
     * @return one sentence
     */
    public String cause() {
        return cause;
    }

    /**
     * Says what to do about it.
     *
     * @return the remedy
     */
    public String remedy() {
        return remedy;
    }

    /**
     * Names the device involved.
     *
     * @return the device with its driver and versions, or nothing
     */
    public String device() {
        return device;
    }

    /**
     * Gives the Java line to blame and the calls that reach it.
     *
     * @return the frames, innermost first and ending in {@code run()}; none when no line is to blame
     */
    public List<StackTraceElement> path() {
        return List.of(path);
    }

    /**
     * Gives a driver's or the dynamic linker's own words.
     *
     * @return the whole log, or nothing
     */
    public String log() {
        return log;
    }

    /**
     * Says where the generated source was saved after a failed build.
     *
     * @return the file, or nothing
     */
    public String sourceFile() {
        return sourceFile;
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Diagnostic)) {
            return false;
        }
        Diagnostic that = (Diagnostic) other;
        return code == that.code && stage == that.stage && Arrays.equals(texts(), that.texts())
                && Arrays.equals(path, that.path);
    }

    @Override
    public int hashCode() {
        return 31 * code + cause.hashCode();
    }

    /** Prints it as a compiler would, on several lines, with no line break at the end. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        if (path.length > 0 && path[0].getFileName() != null) {
            int line = path[0].getLineNumber();
            text.append(path[0].getFileName()).append(line > 0 ? ":" + line : "").append(": ");
        }
        text.append("error[KL").append(code).append("]: ").append(cause);
        for (StackTraceElement frame : path) {
            text.append("\n  at ").append(frame);
        }
        appendPart(text, "device", device);
        appendPart(text, "source", sourceFile);
        appendPart(text, "log", log);
        appendPart(text, "remedy", remedy);
        return text.toString();
    }

    private String[] texts() {
        return new String[] {cause, remedy, device, log, sourceFile};
    }

    private static void appendPart(StringBuilder text, String label, String part) {
        if (!part.isEmpty()) {
            text.append("\n  ").append(label).append(": ").append(part.strip().replace("\n", "\n    "));
        }
    }
}
