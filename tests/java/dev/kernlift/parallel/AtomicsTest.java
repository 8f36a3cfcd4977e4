package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Atomics;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code Atomics}, adders and array handles. Every sum is of small integers, so that any order gives the same. */
@ExtendWith(Sandbox.class)
class AtomicsTest {
    private static final int N = 20_000;
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final VarHandle FLOATS = MethodHandles.arrayElementVarHandle(float[].class);
    private static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);

    /** One update of each kind whose result is ignored. A few bins of the large array are hot. */
    static final class Bins {
        final int[] counts = new int[7];
        final long[] least = new long[7];
        final float[] greatest = {-1, -1, -1, -1, -0f, Float.NaN, -1};
        final double[] sums = {0, 1, 2, 3, 4, 5, -0.0, -0.0};
        final double[] large = new double[100_000];
        final LongAdder items = new LongAdder();
        final DoubleAdder total = new DoubleAdder();

        public static void main(String[] args) {
            System.out.print(privatise());
        }

        /** Gives where it ran. */
        static String privatise() {
            int size = 1 << 19;
            Bins expected = new Bins();
            IntStream.range(0, size).forEach(expected::update);
            Bins bins = new Bins();
            String plan = Kernlift.explain(() -> Parallel.forEach(size, bins::update));
            if (!bins.state().equals(expected.state()) || !plan.contains("to its hot elements")) {
                throw new AssertionError(bins.state() + " is not " + expected.state() + ", with " + plan);
            }
            return Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().toString();
        }

        void update(int i) {
            Atomics.add(counts, i % 7, i);
            Atomics.min(least, i % 7, -(long) i << 20);
            Atomics.max(greatest, i % 7, i % 7 == 4 ? 0f : i == 13 ? Float.NaN : i % 1000);
            Atomics.add(sums, i % 7, i % 7 == 6 ? 0 : i & 255);
            Atomics.add(large, i % 4 > 0 ? (i & 12) << 12 : (i * 31 & Integer.MAX_VALUE) % large.length, 1);
            items.increment();
            total.add(i & 3);
        }

        String state() {
            return Arrays.deepToString(new Object[] {counts, least, greatest, sums, items, total})
                    + Arrays.hashCode(large);
        }
    }

    /** Each work item has elements of its own, and makes one call in each launch. */
    static final class Cells {
        static final int STEPS = 30;

        final int[] ints = {5, 5};
        final long[] longs = {5, 5};
        final float[] floats = {5, 5};
        final double[] doubles = {5, 5};
        final double[][] seen = new double[2][STEPS];

        void step(int step, int i) {
            seen[i][step] = switch (step) {
                case 0 -> Atomics.add(ints, i, Integer.MAX_VALUE);
                case 1 -> Atomics.max(ints, i, 3);
                case 2 -> Atomics.min(ints, i, -3);
                case 3 -> Atomics.compareAndSet(ints, i, -3, 9) ? 1 : 0;
                case 4 -> Atomics.add(longs, i, 1L << 40);
                case 5 -> Atomics.min(longs, i, -3);
                case 6 -> Atomics.max(longs, i, 1L << 35);
                case 7 -> Atomics.compareAndSet(longs, i, 0, 9) ? 1 : 0;
                case 8 -> Atomics.add(floats, i, -5);
                case 9 -> Atomics.min(floats, i, -0f);
                case 10 -> Atomics.compareAndSet(floats, i, 0f, 1) ? 1 : 0;
                case 11 -> Atomics.add(floats, i, Float.MIN_VALUE);
                case 12 -> Atomics.max(floats, i, Float.NaN);
                case 13 -> Atomics.compareAndSet(floats, i, floats[i], 9) ? 1 : 0;
                case 14 -> Atomics.add(doubles, i, 0.1);
                case 15 -> Atomics.min(doubles, i, -0.0);
                case 16 -> Atomics.max(doubles, i, 0.0);
                case 17 -> Atomics.compareAndSet(doubles, i, 0, 9) ? 1 : 0;
                case 18 -> onOwnObjects();
                case 19 -> (int) INTS.getAndBitwiseOr(ints, i, 6);
                case 20 -> (long) INTS.getAndBitwiseXorRelease(ints, i, (byte) 3);
                case 21 -> (int) INTS.getAcquire(ints, i);
                case 22 -> (long) LONGS.getAndAdd(longs, i, 1);
                case 23 -> (long) LONGS.compareAndExchange(longs, i, (1L << 35) + 1, 77L);
                case 24 -> (Long) (Object) LONGS.getAndBitwiseAnd(longs, i, 12L);
                case 25 -> (float) FLOATS.getAndSet(floats, i, 2.5f);
                case 26 -> (float) FLOATS.compareAndExchangeAcquire(floats, i, 2.5f, 7);
                case 27 -> (double) DOUBLES.getAndAdd(doubles, i, 1f);
                case 28 -> DOUBLES.compareAndSet(doubles, i, 10.0, 4.0) ? 1 : 0;
                default -> {
                    DOUBLES.set(doubles, i, 2 * (double) DOUBLES.get(doubles, i));
                    yield 0;
                }
            };
        }

        static double onOwnObjects() {
            float[] own = {1};
            DoubleAdder adder = new DoubleAdder();
            adder.add(Atomics.add(own, 0, 2));
            adder.add(Atomics.compareAndSet(own, 0, 3, 4) ? own[0] : 0);
            return adder.sum();
        }

        String state() {
            return Arrays.deepToString(new Object[] {ints, longs, floats, doubles, seen});
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachCallGivesWhatJavaGives(Where where) {
        where.confine();
        Cells expected = new Cells();
        Cells cells = new Cells();
        for (int next = 0; next < Cells.STEPS; next++) {
            int step = next;
            IntStream.range(0, 2).forEach(i -> expected.step(step, i));
            Parallel.forEach(2, i -> cells.step(step, i));
            where.assertRanHere();
        }
        assertArrayEquals(new double[] {5, Integer.MIN_VALUE + 4, 3, 1, 5, (1L << 40) + 5, -3, 0, 5, 0, 0, -0.0,
            Float.MIN_VALUE, 1, 5, 5.1, -0.0, 1, 5}, Arrays.copyOf(expected.seen[0], 19));
        assertEquals(expected.state(), cells.state());
    }

    @ParameterizedTest
    @EnumSource
    void aLoopOfSwapsLosesNothing(Where where) {
        where.confine();
        double[] cell = {0};
        LongAdder adder = new LongAdder();
        adder.add(40);
        long[] sums = new long[N];
        Parallel.forEach(N, i -> {
            sums[i] = adder.sum();
            double old;
            do {
                old = cell[0];
            } while (!Atomics.compareAndSet(cell, 0, old, old + 1));
        });
        where.assertRanHere();
        assertEquals(N, cell[0]);
        assertEquals(40, sums[N - 1]);
    }

    @ParameterizedTest
    @EnumSource
    void wrongArgumentsThrowAsAnAccessDoes(Where where) {
        where.confine();
        float[][] rows = {new float[3], null};
        VarHandle exact = LONGS.withInvokeExactBehavior();
        long[] longs = {0};
        List<Class<? extends Throwable>> classes = List.of(ArrayIndexOutOfBoundsException.class,
                NullPointerException.class, WrongMethodTypeException.class);
        for (int kind = 0; kind < classes.size(); kind++) {
            int mistake = kind;
            Throwable thrown = assertThrows(classes.get(kind), () -> Parallel.forEach(4, i -> {
                if (mistake < 2) {
                    Atomics.min(rows[mistake], i, -1);
                } else {
                    exact.getAndAdd(longs, 0, i);
                }
            }));
            where.assertRanHere();
            assertTrue(kind > 0 || thrown.getMessage().equals("Index 3 out of bounds for length 3"));
        }
    }

    @Test
    @FallsBack
    void whatADeviceCannotDoIsNamed() {
        VarHandle bytes = MethodHandles.arrayElementVarHandle(byte[].class);
        byte[] cells = new byte[1];
        LongAdder adder = new LongAdder();
        Parallel.forEach(3, i -> {
            bytes.getAndAdd(cells, 0, (byte) 1);
            adder.reset();
        });
        assertEquals(3, cells[0]);
        assertContains(Kernlift.lastExecution().orElseThrow().toString(), "int, long, float and double arrays",
                "Reset the adder before or after the launch.");
    }

    @Test
    void updatesArePrivatisedOnACpuAndOnAGpu(@TempDir Path folder) {
        assertEquals("CPU", Bins.privatise());
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Sound");
        assertEquals("GPU", new ChildJvm(folder).drivers(driver).run(Bins.class).successfulOut());
    }

    /** Launches on one thread, batches on another, and plain calls on a third. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noUpdateIsLostToOtherThreads(boolean isResident) {
        int rounds = 20;
        double[] sums = new double[4];
        float[] highest = new float[1];
        long[] counts = new long[4];
        Resident kept = isResident ? Resident.of(sums, highest, counts) : Resident.of();
        Runnable launches = () -> {
            for (int round = 0; round < rounds; round++) {
                int own = round;
                Parallel.forEach(N, i -> {
                    Atomics.add(sums, i & 3, 1);
                    Atomics.max(highest, 0, own);
                    Atomics.add(counts, i & 3, 1);
                });
            }
            Where.DEVICE.assertRanHere();
        };
        CompletableFuture<Void> both = CompletableFuture.allOf(Parallel.batchAsync(launches),
                CompletableFuture.runAsync(launches, work -> new Thread(work).start()));
        long calls = 0;
        for (; !both.isDone(); calls++) {
            Atomics.add(sums, 1, 1);
            Atomics.max(highest, 0, calls % 7);
            Atomics.add(counts, 2, 1);
            Thread.yield();
        }
        both.join();
        kept.close();
        long each = 2L * rounds * N / 4;
        assertArrayEquals(new double[] {each, each + calls, each, each}, sums);
        assertArrayEquals(new long[] {each, each, each + calls, each}, counts);
        assertEquals(rounds - 1, highest[0]);
    }

    @Test
    void addersLoseNothingToOtherThreads() {
        LongAdder count = new LongAdder();
        DoubleAdder sum = new DoubleAdder();
        CompletableFuture<Void> launches = CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 50; round++) {
                Parallel.forEach(N, i -> {
                    count.decrement();
                    sum.add(2);
                });
                Where.DEVICE.assertRanHere();
            }
        }, work -> new Thread(work).start());
        long calls = 0;
        for (; !launches.isDone(); calls++) {
            count.increment();
            sum.add(1);
            Thread.yield();
        }
        launches.join();
        assertEquals(calls - 50L * N, count.sum());
        assertEquals(calls + 100.0 * N, sum.sum());
    }

    @Test
    void aBatchQueuesWhatItCanMergeLater() {
        int[] least = {-5, -5};
        int[] tickets = {7};
        int[] drawn = new int[N];
        String queued = Kernlift.explain(() -> Parallel.batch(() -> {
            Parallel.forEach(2, i -> {
                if (least[i] < 0) {
                    least[i] = N;
                }
            });
            Parallel.forEach(N, i -> Atomics.min(least, i & 1, i + 3));
            Parallel.forEach(1, i -> tickets[i] = 0);
            draw(tickets, drawn);
        }));
        Where.DEVICE.assertRanHere();
        assertFalse(queued.contains("outside a batch"), queued);
        assertArrayEquals(new int[] {3, 4}, least);
        tickets[0] = 0;
        assertContains(Kernlift.explain(() -> Parallel.batch(() -> draw(tickets, drawn))), "outside a batch: KL315",
                "uses the values of its atomic updates to tickets", "Resident");
        assertEquals(N, tickets[0]);
        assertTrue(Arrays.stream(drawn).allMatch(count -> count == 2));
    }

    private static void draw(int[] tickets, int[] drawn) {
        Parallel.forEach(N, i -> drawn[Atomics.add(tickets, 0, 1)]++);
    }
}
