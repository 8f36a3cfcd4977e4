package dev.kernlift.internal.recording;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Kernlift's Flight Recorder events. Their names and fields are public, and listed in docs/profiling.md. */
final class Events {
    /** One of each kind, only to be asked whether the kind is enabled. */
    private static final Common[] PROBES = {new Launch(), new Copy(), new Build(), new Translation(), new Fallback()};

    private Events() {
    }

    @Category("Kernlift")
    abstract static class Common extends Event {
        @Label("Code")
        @Description("The kernel's class, or the place of the lambda")
        String code;

        @Label("Device")
        String device;

        /** Takes what {@code Traced::End} in native/runtime/base/trace.h gives. */
        abstract void describe(long amount, String detail);
    }

    @Name("dev.kernlift.Translation")
    @Label("Kernel Translation")
    @Description("Reading the bytecode of a new kernel, lambda or shape")
    static final class Translation extends Common {
        @Label("Refused")
        boolean refused;

        @Override
        void describe(long amount, String detail) {
            refused = amount > 0;
        }
    }

    @Name("dev.kernlift.Build")
    @Label("Kernel Build")
    @Description("Planning a new variant, writing its OpenCL C, and building that or loading it from the cache")
    static final class Build extends Common {
        @Label("Variants")
        long variants;

        @Override
        void describe(long amount, String detail) {
            variants = amount;
        }
    }

    @Name("dev.kernlift.Copy")
    @Label("Array Copy")
    @Description("Moving arrays between Java and a device")
    static final class Copy extends Common {
        @Label("To Device")
        boolean toDevice;

        @Label("Size")
        @DataAmount
        long bytes;

        @Label("Arrays")
        String arrays;

        @Override
        void describe(long amount, String detail) {
            bytes = amount;
            arrays = detail;
        }
    }

    @Name("dev.kernlift.Launch")
    @Label("Kernel Launch")
    @Description("Running the work items, on a device or in Java")
    static final class Launch extends Common {
        @Label("Work Items")
        @Description("In each pass")
        long items;

        @Override
        void describe(long amount, String detail) {
            items = amount;
        }
    }

    @Name("dev.kernlift.Fallback")
    @Label("Kernel Fallback")
    @Description("An attempt on a device that came to nothing")
    static final class Fallback extends Common {
        @Label("Diagnostic")
        String diagnostic;

        @Label("Reason")
        String reason;

        @Override
        void describe(long amount, String detail) {
            diagnostic = "KL" + amount;
            reason = detail;
        }
    }

    static boolean isAnyEnabled() {
        for (Common probe : PROBES) {
            if (probe.isEnabled()) {
                return true;
            }
        }
        return false;
    }

    /** Null unless a recording wants it. */
    static Object begin(Activity activity, String code, String device) {
        Common event = create(activity);
        if (!event.isEnabled()) {
            return null;
        }
        event.code = code;
        event.device = device;
        event.begin();
        return event;
    }

    static void end(Object begun, long amount, String detail) {
        Common event = (Common) begun;
        event.describe(amount, detail);
        event.commit();
    }

    private static Common create(Activity activity) {
        switch (activity) {
            case TRANSLATION:
                return new Translation();
            case BUILD:
                return new Build();
            case LAUNCH:
                return new Launch();
            case FALLBACK:
                return new Fallback();
            default:
                Copy copy = new Copy();
                copy.toDevice = activity == Activity.COPY_IN;
                return copy;
        }
    }
}
