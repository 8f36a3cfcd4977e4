package dev.kernlift.internal.launch;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;

/** Launches through {@link DeviceBinding} itself, which has no fallback to hide a failure. It needs no JUnit. */
final class Launches {
    private Launches() {
    }

    static DeviceInfo device() {
        return Devices.chosen().devices().get(0);
    }

    static Launch over(int size) {
        return new Launch(new int[] {size}, new int[] {1});
    }

    static Outcome run(Object kernel, Launch launch) {
        return done(new DeviceBinding(kernel).run(device(), launch));
    }

    static Outcome done(Outcome outcome) {
        return expect(Outcome.Status.DONE, outcome);
    }

    static Outcome expect(Outcome.Status status, Outcome outcome) {
        require(outcome.status() == status, "expected " + status + ", but " + describe(outcome));
        return outcome;
    }

    static String describe(Outcome outcome) {
        return outcome.status() + " " + outcome.diagnostics()
                + (outcome.exception() == null ? "" : outcome.exception());
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
