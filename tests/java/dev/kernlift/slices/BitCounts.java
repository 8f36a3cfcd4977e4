package dev.kernlift.slices;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** The child JVM of {@link ZeroCopyTest}: a loop without a known bound, over three large arrays. */
final class BitCounts extends Kernel {
    private static final int SIZE = 700_001;
    /** Enough for Kernlift to ask what the collector allows. */
    private static final int WARM_UP = 12;

    private int[] input;
    private int[] output;
    private int[] both;

    @Override
    public void run() {
        int i = getGlobalId();
        int steps = 0;
        for (int left = input[i]; left != 0; left /= 2) {
            steps++;
        }
        output[i] = steps;
        both[i] += steps;
    }

    private void fill(int bits) {
        input = new int[SIZE];
        output = new int[SIZE];
        both = new int[SIZE];
        Arrays.fill(input, 1 << bits - 1);
        Arrays.setAll(both, i -> i);
    }

    private void check(int bits) {
        for (int i = 0; i < SIZE; i++) {
            if (output[i] != bits || both[i] != i + bits) {
                throw new AssertionError("wrong results at " + i + " for " + bits + " bits");
            }
        }
    }

    private void play(int bits) {
        fill(bits);
        execute(Range.create(SIZE));
        OnDevice.assertRanOnDevice(this);
        check(bits);
    }

    public static void main(String[] arguments) throws IOException {
        BitCounts kernel = new BitCounts();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> collector = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                System.gc();
                LockSupport.parkNanos(5_000_000);
            }
        });
        for (int bits = 1; bits <= WARM_UP; bits++) {
            kernel.play(bits);
        }
        done.set(true);
        collector.join();
        for (String play : arguments) {
            System.out.println(switch (play) {
                case "copies" -> copiesOf(() -> kernel.play(3));
                case "calls" -> callsOf(() -> kernel.play(3));
                default -> kernel.failEachCall();
            });
        }
    }

    private static String copiesOf(Runnable launch) throws IOException {
        Path file = Path.of("copies.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            launch.run();
            recording.dump(file);
        }
        Set<String> in = new TreeSet<>();
        Set<String> out = new TreeSet<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            if (event.hasField("toDevice")) {
                (event.getBoolean("toDevice") ? in : out).addAll(List.of(event.getString("arrays").split(", ")));
            }
        }
        return "in " + in + ", out " + out;
    }

    private static String callsOf(Runnable launch) {
        int before = FakeCounters.ofThisJvm().log().size();
        launch.run();
        List<String> all = FakeCounters.ofThisJvm().log();
        List<String> calls = all.subList(before, all.size());
        return String.format("%d maps, %d unmaps, %d copies",
                Collections.frequency(calls, "clEnqueueMapBuffer"),
                Collections.frequency(calls, "clEnqueueUnmapMemObject"),
                Collections.frequency(calls, "clEnqueueWriteBuffer")
                        + Collections.frequency(calls, "clEnqueueReadBuffer"));
    }

    /** Loses the device at each of a launch's calls in turn. Gives the endings that came of it. */
    private String failEachCall() {
        FakeCounters driver = FakeCounters.ofThisJvm();
        Set<String> endings = new TreeSet<>();
        for (int nth = 1; ; nth++) {
            play(2);
            fill(5);
            long failures = driver.failures();
            driver.failFromCall(nth, FakeDriver.OUT_OF_RESOURCES);
            try {
                execute(Range.create(SIZE));
                check(5);
                Attempt.Place place = Kernlift.lastExecution(this).orElseThrow().ranOn().orElseThrow().place();
                endings.add(place == Attempt.Place.THREAD_POOL ? "Java" : "device");
            } catch (KernliftException lost) {
                endings.add("lost " + new TreeSet<>(lost.lostArrays()));
            }
            driver.stopFailing();
            if (driver.failures() == failures) {
                return endings.toString();
            }
        }
    }
}
