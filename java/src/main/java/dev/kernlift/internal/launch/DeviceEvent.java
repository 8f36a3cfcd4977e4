package dev.kernlift.internal.launch;

/** One command of a profiled launch. Its times are nanoseconds on the device's clock. */
public final class DeviceEvent {
    /** What a command does, in the order of {@code runtime::Event::Kind}. */
    public enum Kind {
        /** Copies to the device. */
        WRITE,
        /** Runs one pass. */
        EXECUTE,
        /** Copies from the device. */
        READ,
    }

    private final Kind kind;
    private final String label;
    private final long queued;
    private final long submitted;
    private final long started;
    private final long ended;

    DeviceEvent(Kind kind, String label, long queued, long submitted, long started, long ended) {
        this.kind = kind;
        this.label = label;
        this.queued = queued;
        this.submitted = submitted;
        this.started = started;
        this.ended = ended;
    }

    /** What the command did. */
    public Kind kind() {
        return kind;
    }

    /** The array's name, or {@code run}. */
    public String label() {
        return label;
    }

    /** When the host queued it. */
    public long queued() {
        return queued;
    }

    /** When the driver handed it to the device. */
    public long submitted() {
        return submitted;
    }

    /** When the device began it. */
    public long started() {
        return started;
    }

    /** When the device finished it. */
    public long ended() {
        return ended;
    }
}
