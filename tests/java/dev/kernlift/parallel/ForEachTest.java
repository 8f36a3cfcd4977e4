package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Diagnostic;
import dev.kernlift.FastMath;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code Parallel.forEach}, and what it shares with the reductions. */
class ForEachTest {
    private static final int[] SQUARES = new int[100];

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static final class Tally implements IntConsumer {
        final int[] visits = new int[100];
        int last;

        @Override
        public void accept(int index) {
            visits[index]++;
            if (index == visits.length - 1) {
                last = index;
            }
        }
    }

    @FastMath
    private static final class Relaxed {
        static void scale(float[] values) {
            Parallel.forEach(values.length, i -> values[i] = values[i] * 3 + 1);
        }
    }

    /** A parallel stream would wait for ever here. */
    private static final class Table {
        static final int[] CELLS = new int[100 * 300];

        static {
            Parallel.forEach(100, 300, (row, column) -> {
                CELLS[row * 300 + column] = row + column;
                LockSupport.parkNanos(column == 0 ? 100_000 : 0);
            });
        }
    }

    /** Calls one lambda from a method and from an initialiser, at the same depth. */
    private static final class Spread {
        private static final class Late {
            static final int THREADS = threads();
        }

        static int threads() {
            Set<Thread> threads = ConcurrentHashMap.newKeySet();
            Parallel.forEach(64, i -> {
                threads.add(Thread.currentThread());
                LockSupport.parkNanos(threads.size() == 1 ? 10_000_000 : 100_000);
            });
            return threads.size();
        }

        static int fromMethod() {
            return threads();
        }
    }

    /** Loaded once more, by a loader that is then dropped. */
    static final class Plugin implements Runnable {
        @Override
        public void run() {
            int[] values = new int[10];
            Parallel.forEach(10, i -> values[i] = i);
            assertEquals(45, Parallel.reduceLong(10, 0, i -> values[i], (left, right) -> left + right));
        }
    }

    private static void square(int index) {
        SQUARES[index] = index * index;
    }

    private static int divide(int dividend, int divisor) {
        try {
            return dividend / divisor;
        } catch (ArithmeticException cause) {
            throw new IllegalStateException("no quotient of " + dividend, cause);
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachIndexIsVisitedOnceInEachRank(Where where) {
        where.confine();
        int[] visits = new int[7 * 11 * 13];
        Parallel.forEach(visits.length, i -> visits[i] += i);
        where.assertRanHere();
        Parallel.forEach(77, 13, (row, column) -> visits[row * 13 + column] += row * 13 + column);
        Parallel.forEach(7, 11, 13, (z, y, x) -> visits[(z * 11 + y) * 13 + x] += (z * 11 + y) * 13 + x);
        assertArrayEquals(IntStream.range(0, visits.length).map(i -> 3 * i).toArray(), visits);
    }

    @ParameterizedTest
    @EnumSource
    void methodReferencesAndObjectsServeToo(Where where) {
        where.confine();
        Arrays.fill(SQUARES, 0);
        Parallel.forEach(100, ForEachTest::square);
        assertEquals(99 * 99, SQUARES[99]);
        Tally tally = new Tally();
        Parallel.forEach(100, tally);
        Parallel.forEach(100, tally::accept);
        Parallel.forEach(100, tally.andThen(tally));
        assertArrayEquals(IntStream.range(0, 100).map(i -> 4).toArray(), tally.visits);
        assertEquals(99, tally.last);
    }

    @Test
    void sizesAreChecked() {
        Parallel.forEach(0, i -> System.exit(1));
        Parallel.forEach(5, 0, (row, column) -> System.exit(1));
        Parallel.forEach(0, Integer.MAX_VALUE, Integer.MAX_VALUE, (z, y, x) -> System.exit(1));
        assertEquals(List.of(), Kernlift.lastExecution().orElseThrow().attempts());
        var negative = assertThrows(IllegalArgumentException.class, () -> Parallel.forEach(0, -2, (y, x) -> { }));
        assertEquals("a size cannot be -2", negative.getMessage());
        assertThrows(IllegalArgumentException.class, () -> Parallel.forEach(-1, i -> { }));
        assertThrows(IllegalArgumentException.class, () -> Parallel.forEach(-1, -1, 1, (z, y, x) -> { }));
        int most = Integer.MAX_VALUE;
        assertThrows(IllegalArgumentException.class, () -> Parallel.forEach(most, most, most, (z, y, x) -> { }));
        assertThrows(NullPointerException.class, () -> Parallel.forEach(0, null));
    }

    @ParameterizedTest
    @EnumSource
    void theProductMayExceedAnInt(Where where) {
        where.confine();
        int rows = 1 << 15;
        int columns = (1 << 16) + 256;
        int[] diagonal = new int[rows];
        Parallel.forEach(rows, columns, (row, column) -> {
            if (column == columns - 1 - row) {
                diagonal[row]++;
            }
        });
        assertEquals(rows, Arrays.stream(diagonal).filter(visits -> visits == 1).count());
    }

    @Test
    void anExceptionArrivesItselfWithTheSameStackEverywhere() {
        List<List<String>> stacks = new ArrayList<>();
        for (Where where : Where.values()) {
            where.confine();
            int[] quotients = new int[50];
            var thrown = assertThrows(IllegalStateException.class, () -> Parallel.forEach(5, 10,
                    (row, column) -> quotients[row * 10 + column] = divide(7, row * 10 + column - 32)));
            where.assertRanHere();
            assertEquals("no quotient of 7", thrown.getMessage());
            assertContains(thrown.getSuppressed()[0].toString(), "index (3, 2) of the lambda at ForEachTest.java:");
            assertEquals(ArithmeticException.class, thrown.getCause().getClass());
            for (Throwable link : List.of(thrown, thrown.getCause())) {
                stacks.add(Arrays.stream(link.getStackTrace())
                        .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + frame.getLineNumber())
                        .toList());
            }
        }
        assertEquals(stacks.subList(0, 2), stacks.subList(2, 4));
        assertContains(stacks.get(0).get(0), "ForEachTest.divide");
        assertContains(stacks.get(0).get(2), "dev.kernlift.Parallel.forEach");
        assertContains(stacks.toString(), "anExceptionArrivesItself");
        assertLacks(stacks.toString(), "dev.kernlift.internal");
    }

    @Test
    void anExceptionFromElsewhereKeepsItsStack() {
        Where.JAVA.confine();
        IOException checked = new IOException();
        StackTraceElement[] stack = checked.getStackTrace();
        for (int repeat = 0; repeat < 20; repeat++) {
            assertSame(checked, assertThrows(IOException.class, () -> Parallel.forEach(9, i -> sneak(checked))));
        }
        assertArrayEquals(stack, checked.getStackTrace());
        assertTrue(checked.getSuppressed().length < 20);
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void sneak(Throwable thrown) throws T {
        throw (T) thrown;
    }

    @Test
    @FallsBack
    void aRefusalNamesTheLambdaOnceAndCostsNoOtherItsDevice() {
        int[] values = new int[8];
        int line = new Throwable().getStackTrace()[0].getLineNumber();
        for (int repeat = 0; repeat < 2; repeat++) {
            Parallel.forEach(8, i -> {
                values[i] = Thread.currentThread().isAlive() ? i : -1;
            });
            Where.JAVA.assertRanHere();
        }
        assertEquals(7, values[7]);
        for (Diagnostic reason : Kernlift.lastExecution().orElseThrow().attempts().get(0).diagnostics()) {
            assertEquals(List.of(line + 3), reason.path().stream().map(StackTraceElement::getLineNumber).toList());
        }
        assertEquals(1, sandbox.records().size());
        String warning = sandbox.records().get(0).getMessage();
        assertContains(warning, "the lambda at ForEachTest.java:" + (line + 2) + " runs on the Java thread pool",
                "ForEachTest.java:" + (line + 3));
        assertLacks(warning, "Each1", "$$Lambda");
        Parallel.forEach(8, i -> values[i] = i);
        Where.DEVICE.assertRanHere();
    }

    @Test
    void codeThatCanRunNowhereThrowsWithTheRecord() {
        Where.DEVICE.confine();
        var thrown = assertThrows(KernliftException.class, () -> Parallel.forEach(8, System.out::write));
        assertContains(thrown.getMessage(), "the lambda at ForEachTest.java:", "write", "no input or output");
        assertLacks(thrown.getMessage(), "Each1", "$$Lambda");
        assertEquals(thrown.execution().toString(), Kernlift.lastExecution().orElseThrow().toString());
    }

    @ParameterizedTest
    @EnumSource
    void callsNest(Where where) {
        where.confine();
        int[] cube = new int[4 * 3 * 5 * 6];
        Parallel.forEach(4, outer -> Parallel.forEach(3, 5, (row, column) ->
                Parallel.forEach(6, inner -> cube[((outer * 3 + row) * 5 + column) * 6 + inner] += 1 + outer)));
        where.assertRanHere();
        assertArrayEquals(IntStream.range(0, cube.length).map(i -> 1 + i / 90).toArray(), cube);
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aStaticInitialiserRunsItsFallbackAlone() {
        Where.JAVA.confine();
        assertEquals(100 * 300 * 199, Arrays.stream(Table.CELLS).sum());
    }

    @Test
    void aLambdaThatWasSharedOutStillRunsAloneInAStaticInitialiser() {
        Where.JAVA.confine();
        for (int call = 0; call < 2; call++) {
            assertEquals(Runtime.getRuntime().availableProcessors() > 1, Spread.fromMethod() > 1);
        }
        assertEquals(1, Spread.Late.THREADS);
    }

    @Test
    void aRepeatedCallHasTheRecordOfItsOwnPlace() {
        int[] counts = new int[8];
        for (Where where : List.of(Where.JAVA, Where.DEVICE, Where.JAVA)) {
            where.confine();
            for (int call = 0; call < 3; call++) {
                Parallel.forEach(counts.length, i -> counts[i]++);
                where.assertRanHere();
            }
        }
        assertArrayEquals(IntStream.range(0, counts.length).map(i -> 9).toArray(), counts);
    }

    @Test
    void threadsShareALambdaAndEachHasItsOwnRecord() throws Exception {
        Where.DEVICE.confine();
        ExecutorService pool = Executors.newFixedThreadPool(6);
        try {
            assertTrue(pool.submit(() -> Kernlift.lastExecution()).get().isEmpty());
            List<Callable<Long>> tasks = IntStream.range(0, 60).<Callable<Long>>mapToObj(factor -> () -> {
                long[] values = new long[20_000];
                Parallel.forEach(values.length, i -> values[i] = factor);
                Where.DEVICE.assertRanHere();
                return Parallel.sumLong(values.length, i -> values[i]);
            }).toList();
            long expected = 0;
            for (Future<Long> sum : pool.invokeAll(tasks)) {
                assertEquals(expected, sum.get());
                expected += 20_000;
            }
        } finally {
            pool.shutdown();
        }
    }

    @Test
    void aProductIsBlockedAndExplainedInTheUsersWords() {
        Where.DEVICE.confine();
        int n = 96;
        float[] left = new float[n * n];
        float[] right = new float[n * n];
        float[] product = new float[n * n];
        Arrays.fill(left, 2);
        Arrays.fill(right, 3);
        String text = Kernlift.explain(() -> Parallel.forEach(n, n, (row, column) -> {
            float sum = 0;
            for (int k = 0; k < left.length / n; k++) {
                sum += left[row * n + k] * right[k * n + column];
            }
            product[row * n + column] = sum;
        }));
        assertEquals(6 * n, product[n * n - 1]);
        assertContains(text, "the lambda at ForEachTest.java:", "tiling: applied", "left (float[9216])",
                "product (float[9216]): nothing to the device", "FP_CONTRACT OFF");
        assertLacks(text, "Each2.java", "arg$", "$$Lambda");
        assertContains(Kernlift.explain(() -> { }), "no call");
        assertContains(Kernlift.explain(() -> Parallel.sumLong(0, i -> i)), "has no indices");
    }

    @Test
    void fastMathCoversTheLambdasOfAClass() {
        Where.DEVICE.confine();
        float[] values = {1, 2};
        assertLacks(Kernlift.explain(() -> Relaxed.scale(values)), "FP_CONTRACT OFF");
        assertArrayEquals(new float[] {4, 7}, values);
    }

    @ParameterizedTest
    @EnumSource
    void noClassLoaderIsKeptAlive(Where where) throws Exception {
        where.confine();
        WeakReference<ClassLoader> loader = runPlugin();
        where.assertRanHere();
        for (int round = 0; round < 20 && loader.get() != null; round++) {
            System.gc();
        }
        assertNull(loader.get());
    }

    private static WeakReference<ClassLoader> runPlugin() throws Exception {
        URL[] path = {ChildJvm.locationOf(Plugin.class).toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, Plugin.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded
                        : name.contains("ForEachTest") ? findClass(name) : super.loadClass(name, resolve);
            }
        }) {
            Constructor<?> constructor = loader.loadClass(Plugin.class.getName()).getDeclaredConstructor();
            constructor.setAccessible(true);
            ((Runnable) constructor.newInstance()).run();
            return new WeakReference<>(loader);
        }
    }
}
