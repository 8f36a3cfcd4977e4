package dev.kernlift.internal.launch;

import static dev.kernlift.internal.launch.Launches.describe;
import static dev.kernlift.internal.launch.Launches.device;
import static dev.kernlift.internal.launch.Launches.done;
import static dev.kernlift.internal.launch.Launches.over;
import static dev.kernlift.internal.launch.Launches.require;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Programs for child JVMs whose driver is a fake. The argument names one; the test judges what it prints. */
final class Scenes {
    static final class Halver extends Kernel {
        final float[] values;

        Halver(int length) {
            this(new float[length]);
            Arrays.fill(values, 8);
        }

        Halver(float[] values) {
            this.values = values;
        }

        @Override
        public void run() {
            values[getGlobalId()] /= 2;
        }
    }

    static final class Precise extends Kernel {
        final double[] values = {8};

        @Override
        public void run() {
            values[0] = Math.sqrt(values[0] * 2);
        }
    }

    static final class Product extends Kernel {
        static final int SIDE = 128;
        final float[] ones = new Halver(SIDE * SIDE).values;
        final float[] out = new float[SIDE * SIDE];

        @Override
        public void run() {
            float sum = 0;
            for (int k = 0; k < SIDE; k++) {
                sum += ones[getGlobalId(0) * SIDE + k] * ones[k * SIDE + getGlobalId(1)];
            }
            out[getGlobalId(0) * SIDE + getGlobalId(1)] = sum;
        }
    }

    static final class Wide extends Kernel {
        final int[][] rows = new int[1][1024];
        final int[] b = new int[1024];
        final int[] c = new int[1024];
        final int[] d = new int[1024];
        final int[] e = new int[1024];
        final int[] f = new int[1024];

        @Override
        public void run() {
            int i = getGlobalId();
            f[i] += 1;
            e[i] += 1;
            d[i] += 1;
            c[i] += 1;
            b[i] += 1;
            rows[0][i] += 1;
        }

        List<int[]> arrays() {
            return List.of(rows[0], b, c, d, e, f);
        }
    }

    private Scenes() {
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Scenes.class.getDeclaredMethod(arguments[0]).invoke(null);
    }

    private static DeviceInfo named(String name) {
        return Devices.all().stream().filter(device -> device.name().equals(name)).findFirst().orElseThrow();
    }

    private static void show(String label, Object kernel, DeviceInfo device, Launch launch) {
        System.out.println(label + ": " + describe(new DeviceBinding(kernel).run(device, launch)));
    }

    static void throughTheChain() {
        for (int round = 0; round < 2; round++) {
            Halver kernel = new Halver(4);
            kernel.execute(4);
            System.out.println(Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow().device());
            System.out.println(Arrays.toString(kernel.values));
            if (round == 0) {
                Kernlift.lastExecution(kernel).orElseThrow().diagnostics().forEach(System.out::println);
            }
        }
    }

    static void lossThroughTheChain() {
        Halver kernel = new Halver(4);
        kernel.setExplicit(true);
        kernel.execute(Range.create(4));
        FakeCounters.ofThisJvm().failFromCall(1, FakeDriver.OUT_OF_RESOURCES);
        try {
            kernel.execute(Range.create(4));
        } catch (KernliftException e) {
            System.out.println("lost " + e.lostArrays());
        }
    }

    static void limits() {
        show("doubles", new Precise(), named("Poor"), over(1));
        show("buffer", new Halver(2000), named("Poor"), over(2000).explicit(true));
        show("first inexact", new Halver(4), named("Poor"), over(4));
        show("second inexact", new Halver(4), named("Poor"), over(4));
        show("old", new Halver(4), named("Old"), over(4));

        Launch large = new Launch(new int[] {1024}, new int[] {256});
        Halver kernel = new Halver(1024);
        show("narrow", kernel, named("Narrow"), large);
        System.out.println("halved " + kernel.values[1023]);
        show("dead", new Halver(1024), named("Dead"), large);
        show("picky", new Halver(1024), named("Picky"), large);
    }

    static void tunedFails() {
        for (String name : List.of("Unbuildable", "Unlaunchable")) {
            for (String round : List.of("first", "second")) {
                Product kernel = new Product();
                show(name + " " + round, kernel, named(name), new Launch(new int[] {128, 128}, new int[] {1, 1}));
                require(kernel.out[kernel.out.length - 1] == 64 * Product.SIDE, "a wrong product");
            }
        }
    }

    static void moves() {
        Halver kernel = new Halver(4);
        DeviceBinding binding = new DeviceBinding(kernel);
        done(binding.run(named("One"), over(4).explicit(true)));
        done(binding.run(named("Two"), over(4).explicit(true)));
        done(binding.get(kernel.values));
        System.out.println(Arrays.toString(kernel.values));
    }

    /** With 4 KiB of staging memory a slot, results reach Java before the last read is queued. */
    static void failsWhileDownloading() {
        FakeCounters driver = FakeCounters.ofThisJvm();
        Launches.run(new Wide(), over(1024));
        int losses = 0;
        for (long nth = 1;; nth++) {
            long failures = driver.failures();
            Wide kernel = new Wide();
            driver.failFromCall(nth, FakeDriver.OUT_OF_RESOURCES);
            Outcome outcome = new DeviceBinding(kernel).run(device(), over(1024));
            driver.stopFailing();
            long untouched = kernel.arrays().stream().filter(array -> Arrays.stream(array).sum() == 0).count();
            long finished = kernel.arrays().stream().filter(array -> Arrays.stream(array).sum() == 1024).count();
            boolean isLost = outcome.status() == Outcome.Status.LOST;
            require(isLost ? finished + outcome.lostArrays().size() == 6
                    : (outcome.status() == Outcome.Status.DONE ? finished : untouched) == 6, describe(outcome));
            losses += isLost ? 1 : 0;
            if (driver.failures() == failures) {
                break;
            }
            Launches.run(new Wide(), over(1024));
        }
        System.out.println(losses > 0 ? "some losses" : "no loss");
    }

    static void holds() {
        FakeCounters driver = FakeCounters.ofThisJvm();
        for (int round = 0; round < 400; round++) {
            Launches.run(new Halver(4), over(4));
        }
        System.out.println("implicit: " + driver.live(FakeCounters.Kind.BUFFER) + " buffers, "
                + driver.live(FakeCounters.Kind.CONTEXT) + " context, "
                + driver.log().stream().filter("clBuildProgram"::equals).count() + " build");

        long calls = driver.calls();
        Launches.run(new Halver(4), over(4));
        System.out.println("repeat: " + driver.log().stream().skip(calls)
                .filter(call -> call.matches("cl(Create|Enqueue|Finish|Wait).*")).toList());

        // 400 MiB on the device, and too little on the heap for the collector to run by itself.
        float[] mebibyte = new float[1 << 18];
        long most = 0;
        for (int round = 0; round < 400; round++) {
            Launches.run(new Halver(mebibyte), over(4).explicit(true));
            most = Math.max(most, driver.live(FakeCounters.Kind.BUFFER));
        }
        require(most < 400, "undisposed kernels piled up");

        // The device has 16 MiB, of which a quarter may lie idle.
        for (int tries = 0; tries < 500 && driver.live(FakeCounters.Kind.BUFFER) > 6; tries++) {
            System.gc();
            LockSupport.parkNanos(10_000_000);
        }
        System.out.println("undisposed: " + (driver.live(FakeCounters.Kind.BUFFER) <= 6 ? "freed" : "kept"));
    }

    static void runsShortOfMemory() {
        FakeCounters driver = FakeCounters.ofThisJvm();
        Launches.run(new Halver(4), over(4));
        long buffers = driver.live(FakeCounters.Kind.BUFFER);
        show("with idle buffers", new Halver(5000), device(), over(4));
        System.out.println("buffers gained: " + (driver.live(FakeCounters.Kind.BUFFER) - buffers));
        driver.failFromCall(1, FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE);
        show("with none", new Halver(50_000), device(), over(4));

        driver.stopFailing();
        Launches.run(new Halver(4), over(4).explicit(true));
        long failures = driver.failures();
        driver.failCall(1, FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE);
        show("with a dropped kernel", new Halver(50_000), device(), over(4));
        require(driver.failures() == failures + 1, "no allocation failed");
    }

    static void builds() {
        Halver kernel = new Halver(4);
        Launches.run(kernel, over(4));
        System.out.println(kernel.values[3] + " " + FakeCounters.ofThisJvm().log().stream()
                .filter(call -> call.startsWith("clCreateProgram")).map(call -> call.split(" ")[0]).toList());
    }
}
