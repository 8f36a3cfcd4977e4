package dev.kernlift.internal.doctor;

import com.aparapi.Kernel;
import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A child process that runs a kernel, as a user's program would, on the device that its settings choose. */
final class KernelProbe {
    private static final int ITEMS = 1000;
    /** More than any driver is known to cut a loop to. */
    private static final int LONG_LOOP = 70_000;

    private KernelProbe() {
    }

    /** Takes the file for its result, which has no findings if the device gave Java's answer. */
    public static void main(String[] arguments) throws IOException {
        ProbeFile file = ProbeFile.start(arguments[0]);
        Probe probe = new Probe();
        probe.found(run());
        file.writeAndHalt(probe);
    }

    private static List<Diagnostic> run() {
        List<DeviceInfo> devices = Devices.chosen().devices();
        Sample kernel = devices.isEmpty() ? new Sample(0) : sampleFor(devices.get(0));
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
            if (kernel.values[i] != kernel.mix(i)) {
                return List.of(wrongAnswer("the driver reports success, but work item " + i + " gave "
                        + kernel.values[i] + " where Java gives " + kernel.mix(i)));
            }
        }
        return List.of();
    }

    /** The most demanding kernel that the device claims to run and has no known flaw for. */
    private static Sample sampleFor(DeviceInfo device) {
        int rounds = device.maxLoopIterations() > 0 ? 0 : LONG_LOOP;
        if (device.hasFlawedFloats()) {
            return new Sample(rounds);
        }
        return device.hasDoubles() && !device.hasBrokenDoubles() ? new DoubleSample(rounds) : new FloatSample(rounds);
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

    /** Copies both ways, calls, loops and computes in int. Its first work item takes {@code rounds} more iterations. */
    private static class Sample extends Kernel {
        private final int[] values = IntStream.range(0, ITEMS).toArray();
        private final int rounds;

        Sample(int rounds) {
            this.rounds = rounds;
        }

        @Override
        public void run() {
            int i = getGlobalId();
            values[i] = mix(values[i]);
        }

        int mix(int seed) {
            int hash = seed + 1;
            for (int round = 0; round <= (seed == 0 ? rounds : seed & 7); round++) {
                hash = hash * 31 + (hash >>> 5) + round;
            }
            return hash;
        }
    }

    /** Adds the operations on floats that drivers round loosely. */
    private static class FloatSample extends Sample {
        FloatSample(int rounds) {
            super(rounds);
        }

        @Override
        int mix(int seed) {
            return super.mix(seed) + Float.floatToRawIntBits((float) Math.sqrt(seed) / (seed + 3));
        }
    }

    /** Adds the operations on doubles that drivers have got wrong. */
    private static final class DoubleSample extends FloatSample {
        DoubleSample(int rounds) {
            super(rounds);
        }

        @Override
        int mix(int seed) {
            return super.mix(seed) + (int) (seed * 1e30 % 7) + (int) (Math.fma(seed, 0.1, -(seed * 0.1)) * 1e20);
        }
    }
}
