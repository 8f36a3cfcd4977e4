package dev.kernlift.slices;

import com.aparapi.Kernel;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.OnDevice;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The child JVM of {@link PinningTest}. Its argument names a play. */
final class Pins {
    static final String CLAIM = "dev.kernlift.hasPinnedArrays";

    /** Comes after the arrays have been pinned. */
    static final int HANGING_WRITE = 60;

    /** Each array is pinned in two pieces. */
    private static final int SIZE = 4_500_001;
    private static final int INVALID_COMMAND_QUEUE = -36;
    private static final FakeCounters DRIVER = FakeCounters.ofThisJvm();

    private static long[] ballast;

    private Pins() {
    }

    static final class Offset extends Kernel {
        long[] in = new long[SIZE];
        long[] out = new long[SIZE];

        @Override
        public void run() {
            out[getGlobalId()] = in[getGlobalId()] + getGlobalId();
        }

        void check(long value) {
            if (!IntStream.range(0, SIZE).allMatch(i -> out[i] == value + i)) {
                throw new AssertionError("wrong results for " + value);
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        ballast = new long[SIZE / 2];
        Offset kernel = new Offset();
        switch (arguments[0]) {
            case "implicit" -> System.out.println(launch(kernel, 4));
            case "explicit" -> {
                kernel.setExplicit(true);
                System.out.println(launch(kernel, 4));
            }
            case "replace" -> replace(kernel);
            case "move" -> move(kernel);
            case "failure" -> fail(kernel);
            case "hang" -> collectDuringHang(kernel);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    /** Gives the number of buffers that each launch after the first left the driver with. */
    private static List<Long> launch(Offset kernel, int times) {
        List<Long> gains = new ArrayList<>();
        for (int time = 1; time <= times; time++) {
            long before = DRIVER.live(FakeCounters.Kind.BUFFER);
            Arrays.fill(kernel.in, -time);
            kernel.put(kernel.in);
            OnDevice.execute(kernel, SIZE).get(kernel.out);
            kernel.check(-time);
            gains.add(DRIVER.live(FakeCounters.Kind.BUFFER) - before);
        }
        return gains.subList(1, times);
    }

    private static void replace(Offset kernel) throws InterruptedException {
        launch(kernel, 3);
        long pinned = DRIVER.live(FakeCounters.Kind.BUFFER);
        System.out.println("claimed " + System.getProperty(CLAIM));
        kernel.in = new long[SIZE];
        kernel.out = new long[SIZE];
        System.gc();
        while (System.getProperty(CLAIM) != null) {
            Thread.sleep(5);
        }
        System.out.println("released " + (pinned - DRIVER.live(FakeCounters.Kind.BUFFER)));
        System.out.println(launch(kernel, 3));
    }

    /** G1 moves large arrays into the gap below them before it gives up on an allocation. */
    private static void move(Offset kernel) throws InterruptedException {
        launch(kernel, 3);
        long pinned = DRIVER.live(FakeCounters.Kind.BUFFER);
        ballast = null;
        try {
            ballast = new long[(int) (Runtime.getRuntime().maxMemory() / Long.BYTES) - SIZE];
        } catch (OutOfMemoryError expected) {
            launch(kernel, 1);
        }
        // A pin that was merely idle would last far longer.
        for (int look = 0; look < 1000 && DRIVER.live(FakeCounters.Kind.BUFFER) >= pinned; look++) {
            Thread.sleep(5);
        }
        System.out.println(DRIVER.live(FakeCounters.Kind.BUFFER) < pinned ? "released" : "kept");
        launch(kernel, 4);
    }

    private static void collectDuringHang(Offset kernel) throws InterruptedException {
        new Thread(() -> launch(kernel, HANGING_WRITE)).start();
        while (!DRIVER.log().contains("clEnqueueWriteBuffer hang")) {
            Thread.sleep(5);
        }
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        System.out.println("pinned " + System.getProperty(CLAIM) + ", collected " + (garbage.get() == null));
        Runtime.getRuntime().halt(0);
    }

    /** The device dies in the last read of a launch. */
    private static void fail(Offset kernel) {
        for (Kernel victim : List.of(kernel, new Shapes.Update(SIZE))) {
            int before = 0;
            for (int time = 0; time < 5; time++) {
                before = DRIVER.log().size();
                OnDevice.assertRanOnDevice(victim.execute(SIZE));
            }
            DRIVER.failFromCall(DRIVER.log().lastIndexOf("clEnqueueReadBuffer") - before + 1, INVALID_COMMAND_QUEUE);
            Arrays.fill(kernel.in, 5);
            try {
                victim.execute(SIZE);
                kernel.check(5);
                System.out.println(Kernlift.lastExecution(victim).orElseThrow().ranOn().orElseThrow().place());
            } catch (KernliftException lost) {
                System.out.println("lost " + lost.lostArrays());
            }
            DRIVER.stopFailing();
        }
    }
}
