package dev.kernlift.internal.doctor;

import com.aparapi.Kernel;
import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.SetupCodes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A child process that runs a kernel, as a user's program would, on the device that its settings choose. */
final class KernelProbe {
    private static final int ITEMS = 1000;

    private KernelProbe() {
    }

    /** Takes the file for its result, which has no findings if the device gave Java's answer. */
    public static void main(String[] arguments) throws IOException {
        Probe probe = new Probe();
        probe.found(run());
        new ProbeFile(arguments[0]).writeAndHalt(probe);
    }

    private static List<Diagnostic> run() {
        Sample kernel = new Sample();
        try {
            kernel.execute(ITEMS);
        } catch (RuntimeException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof KernliftException) {
                    return reasons(((KernliftException) cause).execution());
                }
            }
            return List.of(wrongAnswer("a kernel that cannot fault threw " + e));
        }
        Execution execution = Kernlift.lastExecution(kernel).orElseThrow();
        if (!execution.ranOn().orElseThrow().place().isOpenCl()) {
            return List.of(wrongAnswer("the kernel ran in Java instead").withLog(execution.toString()));
        }
        for (int i = 0; i < ITEMS; i++) {
            if (kernel.values[i] != Sample.mix(i)) {
                return List.of(wrongAnswer("the driver reports success, but work item " + i + " gave "
                        + kernel.values[i] + " where Java gives " + Sample.mix(i)));
            }
        }
        return List.of();
    }

    /** The device's own, since the listing has given those about the machine. */
    private static List<Diagnostic> reasons(Execution execution) {
        List<Diagnostic> reasons = new ArrayList<>();
        for (Attempt attempt : execution.attempts()) {
            reasons.addAll(attempt.diagnostics());
        }
        return reasons.isEmpty() ? execution.diagnostics() : reasons;
    }

    private static Diagnostic wrongAnswer(String cause) {
        return new Diagnostic(SetupCodes.WRONG_ANSWER, Diagnostic.Stage.LAUNCH, cause,
                "Update the driver. Until then, leave this device out of kernlift.device.");
    }

    /** Copies both ways, calls, loops and computes in int and float: what every device can do exactly. */
    private static final class Sample extends Kernel {
        private final int[] values = IntStream.range(0, ITEMS).toArray();

        @Override
        public void run() {
            int i = getGlobalId();
            values[i] = mix(values[i]);
        }

        static int mix(int seed) {
            int hash = seed + 1;
            for (int round = 0; round <= seed % 7; round++) {
                hash = hash * 31 + (hash >>> 5);
            }
            return hash + (int) (seed * 0.5f);
        }
    }
}
