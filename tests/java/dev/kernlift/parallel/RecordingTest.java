package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.spi.ToolProvider;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The Flight Recorder events, and what they show of the work that a repeated call is spared. */
@ExtendWith(Sandbox.class)
@SuppressWarnings("try")
class RecordingTest {
    private static final String PREFIX = "dev.kernlift.";

    @TempDir
    Path folder;

    /** Runs on a device and then in Java. */
    static final class Both {
        public static void main(String[] args) {
            int[] values = new int[4];
            try (var kept = Resident.of(values)) {
                Parallel.forEach(4, i -> values[i] = i);
                System.out.print(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
                Parallel.forEach(1, i -> System.out.append("" + values[3]));
            }
        }
    }

    private List<RecordedEvent> record(Runnable work) throws IOException {
        Path file = folder.resolve("run.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            work.run();
            recording.dump(file);
        }
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().startsWith(PREFIX))
                .sorted(Comparator.comparing(RecordedEvent::getStartTime)).toList();
    }

    private static List<String> kinds(List<RecordedEvent> events) {
        return events.stream().map(event -> event.getEventType().getName().substring(PREFIX.length())).toList();
    }

    private static String copy(RecordedEvent event) {
        return (event.getBoolean("toDevice") ? "in " : "out ") + event.getLong("bytes") + " "
                + event.getString("arrays");
    }

    private static void scale(float[] from, float[] to, float factor) {
        Parallel.forEach(from.length, i -> to[i] = from[i] * factor);
        Where.DEVICE.assertRanHere();
    }

    private static void yieldOnce(int index) {
        Thread.yield();
    }

    @Test
    void aKernelsStagesFollowOneAnotherWithTheirOwnTimes() throws IOException {
        int[] seeds = new int[1000];
        long[] results = new long[1000];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                long state = seeds[getGlobalId()];
                for (int step = 0; step < 200_000; step++) {
                    state = (state ^ state >>> 7) * 31 + step;
                }
                results[getGlobalId()] = state;
            }
        };
        List<RecordedEvent> events = record(() -> OnDevice.execute(kernel, 1000));
        assertEquals(List.of("Translation", "Build", "Copy", "Launch", "Copy"), kinds(events));
        for (int index = 0; index < events.size(); index++) {
            RecordedEvent event = events.get(index);
            assertEquals(kernel.getClass().getName(), event.getString("code"));
            assertContains(event.getString("device"), OnDevice.device().getName());
            assertTrue(event.getDuration().toNanos() > 0);
            assertFalse(index > 0 && event.getStartTime().isBefore(events.get(index - 1).getEndTime()));
        }
        assertFalse(events.get(0).getBoolean("refused"));
        assertEquals("in 4000 seeds", copy(events.get(2)));
        assertEquals(1000, events.get(3).getLong("items"));
        // No device takes 200,000 dependent steps in less, so the event has waited for the kernel.
        assertTrue(events.get(3).getDuration().compareTo(Duration.ofNanos(100_000)) > 0);
        assertEquals("out 8000 results", copy(events.get(4)));
    }

    @Test
    void newCapturesCostOnlyALaunchAndResidentArraysTravelOnce() throws IOException {
        float[] from = new float[100];
        float[] to = new float[100];
        scale(new float[100], new float[100], 1);
        List<RecordedEvent> events = record(() -> {
            try (var kept = Resident.of(from, to)) {
                for (int factor = 0; factor < 3; factor++) {
                    scale(from, to, factor);
                }
            }
        });
        assertEquals(List.of("Copy", "Launch", "Launch", "Launch", "Copy"), kinds(events));
        assertEquals("in 400 from", copy(events.get(0)));
        assertEquals("out 400 to", copy(events.get(4)));
        assertContains(events.get(1).getString("code"), "the lambda at RecordingTest.java:");
    }

    @Test
    @FallsBack
    void aFallbackGivesItsReasonAndLambdasShareNoLimit() throws Throwable {
        // Each is a class of its own, and together they are more than one class remembers.
        List<IntConsumer> lambdas = new ArrayList<>();
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType type = MethodType.methodType(void.class, int.class);
        for (int count = 0; count < 70; count++) {
            lambdas.add((IntConsumer) LambdaMetafactory.metafactory(lookup, "accept",
                    MethodType.methodType(IntConsumer.class), type,
                    lookup.findStatic(RecordingTest.class, "yieldOnce", type), type).getTarget().invokeExact());
        }
        Runnable callAll = () -> lambdas.forEach(lambda -> Parallel.forEach(3, lambda));
        List<RecordedEvent> events = record(callAll);
        assertEquals(List.of("Fallback", "Translation", "Launch"), kinds(events).subList(0, 3));
        assertEquals(70, kinds(events).stream().filter("Translation"::equals).count());
        assertContains(events.get(0).getString("reason"), events.get(0).getString("diagnostic"), "no Java threads");
        assertTrue(events.get(1).getBoolean("refused"));
        assertEquals("the Java thread pool", events.get(2).getString("device"));
        assertEquals(3, events.get(2).getLong("items"));
        assertFalse(kinds(record(callAll)).contains("Translation"));
    }

    @Test
    @FallsBack
    void withNoRecordingNoEventClassIsLoaded() throws IOException {
        assertEquals("true3", new ChildJvm(folder).option("-Xlog:class+load:file=loaded.txt").run(Both.class)
                .successfulOut());
        String loaded = Files.readString(folder.resolve("loaded.txt"));
        assertContains(loaded, "recording.Trace");
        assertLacks(loaded, "recording.Events", "jdk.jfr.Event ");
    }

    @Test
    @FallsBack
    void aRuntimeWithoutTheModuleRunsEverything() {
        Path runtime = folder.resolve("runtime");
        assertEquals(0, ToolProvider.findFirst("jlink").orElseThrow().run(System.out, System.err,
                "--add-modules", "java.base,java.logging", "--output", runtime.toString()));
        assertEquals("true3", new ChildJvm(folder).runtime(runtime).run(Both.class).successfulOut());
    }
}
