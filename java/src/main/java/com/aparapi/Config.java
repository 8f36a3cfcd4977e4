package com.aparapi;

import dev.kernlift.internal.chain.Log;
import dev.kernlift.internal.settings.LateSettings;

/** The system properties whose prefix is this package's name. They are read once, when the first kernel is made. */
@SuppressWarnings("checkstyle:ConstantName")
public class Config {
    private static final String PREFIX = Config.class.getPackageName() + ".";

    /** The modes, separated by commas, that every kernel starts with and falls back through; null if not set. */
    public static final String executionMode = System.getProperty(PREFIX + "executionMode");
    /** Prints a line for each execute, saying where it ran. */
    public static final boolean enableExecutionModeReporting = flag("enableExecutionModeReporting");
    /** Prints each kernel class's OpenCL C once. */
    public static final boolean enableShowGeneratedOpenCL = flag("enableShowGeneratedOpenCL");
    /** Prints the properties that have an effect. */
    public static final boolean dumpFlags = flag("dumpFlags");
    /** Prints the stage times of each execute. */
    public static final boolean dumpProfileOnExecution = flag("dumpProfileOnExecution");
    /** Prints the mean stage times of every kernel class when the JVM ends. */
    public static final boolean dumpProfilesOnExit = flag("dumpProfilesOnExit");
    /** Has devices time each copy and pass, for {@link Kernel#getProfileInfo}. */
    public static final boolean enableProfiling = flag("enableProfiling");
    /** Writes those times to a file in the working folder. */
    public static final boolean enableProfilingCSV = flag("enableProfilingCSV");

    // The rest are accepted and have no effect.

    public static final boolean useAgent = flag("useAgent");
    public static final boolean disableUnsafe = flag("disableUnsafe");
    public static final boolean enableVerboseJNI = flag("enableVerboseJNI");
    public static final boolean enableVerboseJNIOpenCLResourceTracking = flag("enableVerboseJNIOpenCLResourceTracking");
    public static final boolean enableAtomic32 = flag("enableAtomic32");
    public static final boolean enableAtomic64 = flag("enableAtomic64");
    public static final boolean enableByteWrites = flag("enableByteWrites");
    public static final boolean enableDoubles = flag("enableDoubles");
    public static final boolean verboseComparitor = flag("verboseComparitor");
    public static final boolean enableInstructionDecodeViewer = flag("enableInstructionDecodeViewer");
    public static final boolean enablePUTFIELD = flag("enable.PUTFIELD");
    public static final boolean enablePUTSTATIC = flag("enable.PUTSTATIC");
    public static final boolean enableINVOKEINTERFACE = flag("enable.INVOKEINTERFACE");
    public static final boolean enableMONITOR = flag("enable.MONITOR");
    public static final boolean enableNEW = flag("enable.NEW");
    public static final boolean enableATHROW = flag("enable.ATHROW");
    public static final boolean enableSWITCH = flag("enable.SWITCH");
    public static final boolean enableARRAYLENGTH = flag("enable.ARRAYLENGTH");
    public static final boolean enableARETURN = !flag("disable.ARETURN");
    public static final boolean enableARRAY = !flag("disable.ARRAY");
    public static final boolean enableMETHODARRAYPASSING = !flag("disable.METHODARRAYPASSING");
    public static final boolean enableGETSTATIC = true;
    public static boolean enableShowFakeLocalVariableTable = flag("enableShowFakeLocalVariableTable");
    public static String instructionListenerClassName = System.getProperty(PREFIX + "instructionListenerClass");

    static {
        if (System.getProperty(getLoggerName()) != null) {
            // Applies the level before anything is logged.
            Log.logger();
        }
        LateSettings.noteRead(PREFIX + "dumpFlags");
        for (String name : new String[] {
            "executionMode", "logLevel", "enableExecutionModeReporting", "enableShowGeneratedOpenCL",
            "dumpProfileOnExecution", "dumpProfilesOnExit", "enableProfiling", "enableProfilingCSV",
        }) {
            // The logger reads its level itself, when it is first needed.
            if (!"logLevel".equals(name)) {
                LateSettings.noteRead(PREFIX + name);
            }
            if (dumpFlags) {
                System.out.println(PREFIX + name + "=" + System.getProperty(PREFIX + name, "(not set)"));
            }
        }
    }

    /** There is no need for an instance. */
    public Config() {
    }

    /** The logger that kernels' warnings go to, which is also the property that sets its level. */
    public static String getLoggerName() {
        return Log.NAME;
    }

    private static boolean flag(String name) {
        return Boolean.parseBoolean(System.getProperty(PREFIX + name, "").strip());
    }
}
