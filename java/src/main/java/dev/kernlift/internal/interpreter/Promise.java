package dev.kernlift.internal.interpreter;

/** A long, float or double that a device is still working out. It takes a number's place in a frame. */
public interface Promise {
    /** Whether {@link Host#force} would not have to wait. */
    boolean isKnown();
}
