package dev.kernlift.internal.base;

/** The codes that Java gives for loading, settings and the doctor's probes. A number never changes its meaning. */
public final class SetupCodes {
    public static final int UNSUPPORTED_PLATFORM = 200;
    public static final int NATIVE_LIBRARY_FAILS = 201;
    public static final int BETTER_LIBRARY = 230;
    public static final int DRIVER_WITHOUT_ICD_FILE = 231;
    public static final int DRIVER_CRASHES = 240;
    public static final int DRIVER_HANGS = 241;
    public static final int WRONG_ANSWER = 242;
    public static final int PROBE_FAILS = 243;
    public static final int FLAWED_DEVICE = 244;

    public static final int UNKNOWN_SETTING = 400;
    public static final int BAD_SETTING_VALUE = 401;
    public static final int NO_MATCHING_DEVICE = 402;
    public static final int PACKAGE_NOT_OPEN = 403;
    public static final int LATE_SETTING = 404;

    private SetupCodes() {
    }
}
