package com.aparapi.internal.kernel;

/** The stages of an execute, each named for the moment at which it ends. One with nothing to do takes no time. */
public enum ProfilingEvent {
    /** Execute was called. */
    START,
    /** The kernel object has been read, and translated if need be. */
    CLASS_MODEL_BUILT,
    /** The devices have been found and this one chosen, after any that failed. */
    INIT_JNI,
    /** The launch has been planned and its OpenCL C written. */
    OPENCL_GENERATED,
    /** The driver has built it. */
    OPENCL_COMPILED,
    /** All is ready. */
    PREPARE_EXECUTE,
    /** The copies and the passes are done. */
    EXECUTED;

    /** The names, in order. */
    public static String[] getStagesNames() {
        ProfilingEvent[] events = values();
        String[] names = new String[events.length];
        for (ProfilingEvent event : events) {
            names[event.ordinal()] = event.name();
        }
        return names;
    }
}
