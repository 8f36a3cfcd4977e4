package dev.kernlift.internal.launch;

import static dev.kernlift.internal.launch.Launches.describe;
import static dev.kernlift.internal.launch.Launches.over;
import static dev.kernlift.internal.launch.Launches.require;

import com.aparapi.Kernel;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeCounters.Kind;
import dev.kernlift.testing.FakeDriver;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/**
 * The program of a child JVM. It fails each OpenCL call of a job in turn, once and then for good, and finishes the
 * job in Java as the fallback chain would. It prints the endings that it saw, and throws on a wrong answer or a leak.
 */
final class Sweep {
    /** More than a first launch has calls. */
    static final int DEVICES = 80;

    static final class Increment extends Kernel {
        final int[] a;
        final int[] copy;

        Increment(int length) {
            a = new int[length];
            copy = new int[length];
        }

        @Override
        public void run() {
            int i = getGlobalId();
            a[i] += 1;
            copy[i] = a[i];
        }

        void runInJava() {
            Arrays.setAll(a, i -> a[i] + 1);
            System.arraycopy(a, 0, copy, 0, a.length);
        }
    }

    private static final int INVALID_COMMAND_QUEUE = -36;
    private static final int PASSES = 2;
    private static final int LENGTH = 1024;

    private final FakeCounters driver = FakeCounters.ofThisJvm();
    private final Set<String> endings = new TreeSet<>();
    private final boolean explicit;
    private DeviceInfo device = Devices.all().get(0);

    private Sweep(boolean explicit) {
        this.explicit = explicit;
    }

    public static void main(String[] arguments) {
        Sweep implicit = new Sweep(false);
        implicit.failEachCallOfTheFirstLaunch();
        for (Sweep sweep : List.of(implicit, new Sweep(true))) {
            sweep.failEachCall(nth -> sweep.driver.failCall(nth, FakeDriver.OUT_OF_RESOURCES));
            sweep.failEachCall(nth -> sweep.driver.failCall(nth, INVALID_COMMAND_QUEUE));
            sweep.failEachCall(nth -> sweep.driver.failFromCall(nth, INVALID_COMMAND_QUEUE));
            System.out.println((sweep.explicit ? "explicit " : "implicit ") + sweep.endings);
        }
    }

    /** A context, a build and a queue are made once for a device, so each try takes a device of its own. */
    private void failEachCallOfTheFirstLaunch() {
        long[] healthy = null;
        for (int nth = 0; nth == 0 || driver.failures() == nth - 1; nth++) {
            device = Devices.all().get(nth);
            long[] before = liveObjects();
            if (nth > 0) {
                driver.failCall(nth, FakeDriver.OUT_OF_HOST_MEMORY);
                job(1);
                driver.stopFailing();
            }
            require(job(1), "the device did not recover from a failure of call " + nth);
            long[] gained = liveObjects();
            Arrays.setAll(gained, kind -> gained[kind] - before[kind]);
            healthy = nth == 0 ? gained : healthy;
            requireNoLeak(nth, healthy, gained);
        }
        Set<String> failed = new TreeSet<>();
        driver.log().stream().filter(call -> call.contains(" ")).forEach(call -> failed.add(call.split(" ")[0]));
        System.out.println("first launch " + failed);
    }

    private void requireNoLeak(long nth, long[] expected, long[] actual) {
        for (int kind = 0; kind < expected.length; kind++) {
            require(actual[kind] <= expected[kind] && driver.misuses() == 0,
                    "call " + nth + " left " + Arrays.toString(actual) + " objects, not " + Arrays.toString(expected));
        }
    }

    private void failEachCall(LongConsumer arm) {
        job(2);
        long[] before = liveObjects();
        for (long nth = 1;; nth++) {
            long failures = driver.failures();
            arm.accept(nth);
            job(2);
            driver.stopFailing();
            if (driver.failures() == failures) {
                break;
            }
            require(job(2), "the device did not recover from a failure of call " + nth);
            requireNoLeak(nth, before, liveObjects());
        }
    }

    private long[] liveObjects() {
        return Arrays.stream(Kind.values()).mapToLong(driver::live).toArray();
    }

    /** Says whether the device did all the work. */
    private boolean job(int launches) {
        Increment kernel = new Increment(LENGTH);
        boolean onDevice = true;
        try (DeviceBinding binding = new DeviceBinding(kernel)) {
            for (int launch = 0; launch < launches; launch++) {
                Outcome outcome = binding.run(device, over(LENGTH).passes(PASSES).explicit(explicit));
                if (isLost(outcome)) {
                    return false;
                }
                if (outcome.status() != Outcome.Status.DONE) {
                    require(outcome.diagnostics().get(0).cause().matches("(?s).*(cl\\w+|Retain Object) returned CL_.*"),
                            "no call is named: " + describe(outcome));
                    onDevice = false;
                    for (int pass = 0; pass < PASSES; pass++) {
                        kernel.runInJava();
                    }
                }
            }
            if (isLost(binding.get(kernel.a)) || isLost(binding.get(kernel.copy))) {
                return false;
            }
        }
        require(Arrays.stream(kernel.a).allMatch(value -> value == launches * PASSES)
                && Arrays.equals(kernel.a, kernel.copy), "a wrong answer: " + Arrays.toString(kernel.a));
        return onDevice;
    }

    private boolean isLost(Outcome outcome) {
        endings.add(outcome.status().name());
        if (outcome.status() != Outcome.Status.LOST) {
            return false;
        }
        List<String> lost = outcome.lostArrays();
        require(!lost.isEmpty() && List.of("a", "copy").containsAll(lost) && describe(outcome).contains("KL304")
                && outcome.diagnostics().get(0).cause().contains(String.join(", ", lost)), describe(outcome));
        return true;
    }
}
