package com.aparapi;

/** One copy or pass, as the device timed it. Times are nanoseconds on the device's clock. */
public class ProfileInfo {
    /** What the device did. */
    public enum TYPE {
        /** It read an array back. */
        R,
        /** It executed a pass. */
        X,
        /** It wrote an array to the device. */
        W
    }

    private final String label;
    private final TYPE type;
    private final long start;
    private final long end;
    private final long submit;
    private final long queued;

    /** The type is given by its ordinal. */
    public ProfileInfo(String label, int type, long start, long end, long submit, long queued) {
        this.label = label;
        this.type = TYPE.values()[type];
        this.start = start;
        this.end = end;
        this.submit = submit;
        this.queued = queued;
    }

    /** The array's name, or the kernel's. */
    public String getLabel() {
        return label;
    }

    public TYPE getType() {
        return type;
    }

    /** When the host queued the command. */
    public long getQueued() {
        return queued;
    }

    /** When the driver handed it to the device. */
    public long getSubmit() {
        return submit;
    }

    /** When the device began it. */
    public long getStart() {
        return start;
    }

    /** When the device finished it. */
    public long getEnd() {
        return end;
    }

    @Override
    public String toString() {
        return "ProfileInfo[" + type + " '" + label + "' start=" + start + ", end=" + end + ", submit=" + submit
                + ", queued=" + queued + ", duration=" + (end - start) + "]";
    }
}
