package dev.kernlift.internal.launch;

import static dev.kernlift.internal.launch.Launches.device;
import static dev.kernlift.internal.launch.Launches.done;
import static dev.kernlift.internal.launch.Launches.expect;
import static dev.kernlift.internal.launch.Launches.over;
import static dev.kernlift.internal.launch.Launches.run;
import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One implicit launch: what travels, passes, faults and reports. */
class LaunchTest {
    static final class EveryType extends Kernel {
        static long shared;
        private boolean flag;
        private byte tiny;
        private char letter;
        private short small;
        private int whole;
        private float single;
        private double precise;
        private final boolean[] flags = new boolean[1];
        private final byte[] bytes = {1};
        private final char[] chars = {1};
        private final short[] shorts = {1};
        private final int[] ints = {1};
        private final long[] longs = {1};
        private final float[] floats = {1};
        private final double[] doubles = {1};

        @Override
        public void run() {
            flags[0] ^= flag;
            bytes[0] += tiny;
            chars[0] += letter;
            shorts[0] += small;
            ints[0] += whole + tiny + letter + small;
            longs[0] += shared;
            floats[0] *= single;
            doubles[0] *= precise;
        }
    }

    static final class Shift extends Kernel {
        int[] in;
        int[] out;
        int offset;

        Shift(int length) {
            in = IntStream.range(0, length).toArray();
            out = new int[length];
        }

        @Override
        public void run() {
            int i = getGlobalId() + offset;
            out[i] = in[i] + 1;
        }
    }

    static final class Counter extends Kernel {
        final int[] sums = new int[4];

        @Override
        public void run() {
            sums[getGlobalId()] += getPassId() + 1;
        }
    }

    static final class Complaint extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Complaint(String message) {
            super(message);
        }
    }

    static final class Complainer extends Kernel {
        final int[] passes = new int[1];
        float weight = 0.1f;

        void complain(int pass) {
            throw new Complaint("pass " + pass + " weighs " + weight + " \u00e9\ud83d\ude00");
        }

        @Override
        public void run() {
            passes[0]++;
            if (getPassId() == 5) {
                complain(getPassId());
            }
        }
    }

    static final class Crowded extends Kernel {
        final int[] out = new int[64];
        int seed;

        @Override
        public void run() {
            out[getGlobalId()] = seed + getGlobalId();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void scalarsAndArraysOfEveryTypeKeepTheirBits(boolean shared) {
        EveryType kernel = new EveryType();
        kernel.flag = true;
        kernel.tiny = -3;
        kernel.letter = '\ufffd';
        kernel.small = -30_000;
        kernel.whole = Integer.MIN_VALUE;
        kernel.single = -0f;
        kernel.precise = Math.PI;
        EveryType.shared = shared ? Long.MIN_VALUE : 1L << 40;
        run(kernel, over(1).sharedMemory(shared));
        assertTrue(kernel.flags[0]);
        assertEquals(-2, kernel.bytes[0]);
        assertEquals('\ufffe', kernel.chars[0]);
        assertEquals(-29_999, kernel.shorts[0]);
        assertEquals(1 + Integer.MIN_VALUE - 3 + 0xfffd - 30_000, kernel.ints[0]);
        assertEquals(EveryType.shared + 1, kernel.longs[0]);
        assertEquals(-0f, kernel.floats[0]);
        assertEquals(Math.PI, kernel.doubles[0]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void arraysLargerThanTheStagingMemoryArriveWhole(boolean shared) {
        Shift kernel = new Shift((9 << 20) + 64 + 3);
        kernel.offset = 3;
        run(kernel, over(kernel.in.length - 3).sharedMemory(shared));
        assertArrayEquals(IntStream.range(0, kernel.in.length).map(i -> i < 3 ? 0 : i + 1).toArray(), kernel.out);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyTheWrittenSpanComesBack(boolean shared) {
        Shift kernel = new Shift(192);
        kernel.offset = 64;
        // The gate opens after the copies in, so these changes would be undone by any wider copy out.
        run(kernel, over(64).sharedMemory(shared).gate(pass -> {
            Arrays.fill(kernel.out, -1);
            Arrays.fill(kernel.in, -2);
            return true;
        }));
        assertArrayEquals(IntStream.range(0, 192).map(i -> i / 64 == 1 ? i + 1 : -1).toArray(), kernel.out);
        assertTrue(Arrays.stream(kernel.in).allMatch(value -> value == -2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFaultIsJavasExceptionAndKeepsTheRestOfTheArray(boolean shared) {
        Shift kernel = new Shift(64);
        Arrays.fill(kernel.out, -1);
        kernel.offset = 1;
        DeviceBinding binding = new DeviceBinding(kernel);
        Outcome outcome = expect(Outcome.Status.THREW, binding.run(device(), over(64).sharedMemory(shared)));
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, outcome.exception());
        assertEquals("Index 64 out of bounds for length 64", outcome.exception().getMessage());
        assertArrayEquals(new int[] {63, 0, 0}, outcome.item());
        for (int i = 0; i < 64; i++) {
            assertTrue(kernel.out[i] == -1 || i > 0 && kernel.out[i] == i + 1, "element " + i);
        }
        kernel.in = new int[0];
        assertEquals("Index 1 out of bounds for length 0",
                expect(Outcome.Status.THREW, binding.run(device(), over(1))).exception().getMessage());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFaultEndsThePassesAndWhatWasWrittenStands(boolean shared) {
        Complainer kernel = new Complainer();
        DeviceBinding binding = new DeviceBinding(kernel);
        Outcome outcome = binding.run(device(), over(1).passes(50).sharedMemory(shared));
        Throwable thrown = expect(Outcome.Status.THREW, outcome).exception();
        assertEquals(6, kernel.passes[0]);
        assertInstanceOf(Complaint.class, thrown);
        assertEquals("pass 5 weighs 0.1 \u00e9\ud83d\ude00", thrown.getMessage());
        assertEquals(List.of("complain", "run"),
                Arrays.stream(thrown.getStackTrace()).map(StackTraceElement::getMethodName).toList());

        done(binding.run(device(), over(1).passes(5).sharedMemory(shared)));
        assertEquals(11, kernel.passes[0]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void passesRunInOrderUntilTheGateCloses(boolean shared) {
        Counter all = new Counter();
        run(all, over(4).passes(300).sharedMemory(shared));
        assertEquals(300 * 301 / 2, all.sums[3]);

        Counter some = new Counter();
        int[] stoppedAt = new int[1];
        run(some, over(4).passes(Integer.MAX_VALUE).sharedMemory(shared).gate(pass -> {
            stoppedAt[0] = pass;
            return pass < 10;
        }));
        assertEquals(stoppedAt[0] * (stoppedAt[0] + 1) / 2, some.sums[3]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void arraysMayMoveBetweenTheCopies(boolean shared) {
        Shift kernel = new Shift(1 << 16);
        run(kernel, over(1 << 16).sharedMemory(shared).gate(pass -> {
            System.gc();
            return true;
        }));
        assertArrayEquals(IntStream.rangeClosed(1, 1 << 16).toArray(), kernel.out);
    }

    @Test
    void anEmptyLaunchRunsNothing() {
        Counter kernel = new Counter();
        run(kernel, over(0));
        run(kernel, over(4).passes(0));
        assertArrayEquals(new int[4], kernel.sums);
    }

    @Test
    void anExceptionFromTheGateLeavesTheDeviceUsable() {
        Counter kernel = new Counter();
        assertThrows(IllegalStateException.class, () -> run(kernel, over(4).passes(3).gate(pass -> {
            if (pass > 0) {
                throw new IllegalStateException();
            }
            return true;
        })));
        run(kernel, over(4));
        assertArrayEquals(new int[] {1, 1, 1, 1}, kernel.sums);
    }

    @Test
    void threadsAndInstancesShareOneBuild() throws Exception {
        final int threads = 8;
        CyclicBarrier start = new CyclicBarrier(threads);
        List<Callable<Integer>> jobs = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            int base = 1000 * thread;
            jobs.add(() -> {
                start.await();
                int builds = 0;
                for (int round = 0; round < 20; round++) {
                    Crowded kernel = new Crowded();
                    kernel.seed = base + round;
                    builds += run(kernel, over(64).sharedMemory(round % 2 == 0)).source().isPresent() ? 1 : 0;
                    assertArrayEquals(IntStream.range(kernel.seed, kernel.seed + 64).toArray(), kernel.out);
                }
                return builds;
            });
        }
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        int builds = 0;
        for (Future<Integer> job : pool.invokeAll(jobs)) {
            builds += job.get();
        }
        pool.shutdown();
        assertEquals(1, builds);
    }

    @Test
    void aProfiledLaunchListsItsCommands() {
        Outcome outcome = run(new Shift(64), over(64).profiled(true));
        assertEquals(List.of("WRITE in", "EXECUTE run", "READ out"),
                outcome.events().stream().map(event -> event.kind() + " " + event.label()).toList());
        for (DeviceEvent event : outcome.events()) {
            assertTrue(event.queued() > 0 && event.queued() <= event.submitted() && event.started() <= event.ended());
        }
        assertTrue(outcome.translateNanos() > 0);
        assertEquals(List.of(), run(new Shift(64), over(64)).events());
    }

    @Test
    void compilingAndExplainingRunNothing() {
        Counter kernel = new Counter();
        DeviceBinding binding = new DeviceBinding(kernel);
        Outcome compiled = done(binding.compile(device()));
        assertContains(compiled.source().orElseThrow(), "kernel", "sums");
        assertTrue(compiled.limits().maxGroupSize() >= 1 && compiled.limits().preferredGroupMultiple() >= 1);

        assertContains(binding.explain(device(), over(2)), "sums (int[4]): elements 0 to 1 to the device");
        assertContains(binding.explain(null, over(5)), "ArrayIndexOutOfBoundsException at", "LaunchTest.java");
        assertContains(binding.explain(null, over(0)), "no work items");
        assertFalse(Arrays.stream(kernel.sums).anyMatch(sum -> sum != 0));
        assertEquals(List.of("sums"), binding.arrayFields().stream().map(Field::getName).toList());
    }

    @Test
    void aRangeHasOneToThreeDimensions() {
        assertThrows(IllegalArgumentException.class, () -> new Launch(new int[4], new int[4]));
        assertThrows(IllegalArgumentException.class, () -> new Launch(new int[2], new int[1]));
    }
}
