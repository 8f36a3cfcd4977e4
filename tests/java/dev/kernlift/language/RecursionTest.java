package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Methods that call themselves or one another. */
class RecursionTest {
    interface Term {
        double at(double x);
    }

    record Variable() implements Term {
        @Override
        public double at(double x) {
            return x;
        }
    }

    record Sum(Term left, Term right) implements Term {
        @Override
        public double at(double x) {
            return left.at(x) + right.at(x + 1);
        }
    }

    record Scaled(float factor, Term term) implements Term {
        @Override
        public double at(double x) {
            return factor * term.at(x);
        }
    }

    record Pair(long low, long high) {}

    static final class Counter {
        private long count;
    }

    private static Term randomTerm(Random random, int depth) {
        if (depth == 0) {
            return new Variable();
        }
        return random.nextInt(3) == 0 ? new Scaled(random.nextFloat(), randomTerm(random, depth - 1))
                : new Sum(randomTerm(random, depth - 1), randomTerm(random, random.nextInt(depth)));
    }

    private static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
    }

    private static long even(int n, float weight) {
        return n == 0 ? 1 : (long) (weight * odd(n - 1, n % 3 == 0)) + n;
    }

    private static double odd(int n, boolean isHalved) {
        return n == 0 ? 0.5 : even(n - 1, 1.25f) / (isHalved ? 2.0 : 1.0) + ackermann(1, n % 4);
    }

    private static int queens(int size, int columns, int left, int right) {
        int count = columns == (1 << size) - 1 ? 1 : 0;
        for (int bit = 1; bit < 1 << size; bit <<= 1) {
            if (((columns | left | right) & bit) == 0) {
                count += queens(size, columns | bit, (left | bit) << 1, (right | bit) >> 1);
            }
        }
        return count;
    }

    private static Pair fibonacci(int n) {
        if (n == 0) {
            return null;
        }
        Pair earlier = fibonacci(n - 1);
        return earlier == null ? new Pair(0, 1) : new Pair(earlier.high(), earlier.low() + earlier.high());
    }

    @Test
    void numbersValuesAndTheHostsTreesGiveJavasResults() {
        new Values() {
            private final Term large = randomTerm(new Random(3), 14);

            @Override
            long value(int i) {
                long hash = mix(mix(ackermann(i % 4, i % 5), even(i % 50, 0.75f)), (float) odd(i % 7, true));
                hash = mix(mix(hash, queens(i % 8, 0, 0, 0)), fibonacci(i + 1).high());
                return mix(hash, Double.doubleToLongBits(large.at(i)));
            }
        }.verify();
    }

    private static void mergeSort(int[] from, int[] to, int begin, int end, Counter comparisons) {
        if (end - begin < 2) {
            return;
        }
        int middle = (begin + end) / 2;
        mergeSort(to, from, begin, middle, comparisons);
        mergeSort(to, from, middle, end, comparisons);
        for (int k = begin, left = begin, right = middle; k < end; k++) {
            comparisons.count++;
            to[k] = right == end || left < middle && from[left] <= from[right] ? from[left++] : from[right++];
        }
    }

    /** Each call's array and counter must outlast the calls below it, which make their own. */
    private static long[] spread(int n, long seed) {
        long[] own = {seed, n, 0};
        Counter counter = new Counter();
        for (int k = 0; k < 2 && n > 0; k++) {
            long[] below = spread(n - 1 - k * n / 2, seed * 3 + k);
            counter.count += below[0] ^ below[2];
            own[k] += below[1] * own[1 - k];
        }
        own[2] = counter.count;
        return own;
    }

    @Test
    void arraysAndObjectsArePassedDownMadeInEachCallAndReturned() {
        new Values() {
            @Override
            long value(int i) {
                int[] values = new int[37];
                Arrays.setAll(values, k -> (k * k + i) * 31 % 101);
                Counter comparisons = new Counter();
                mergeSort(values.clone(), values, i % 5, values.length, comparisons);
                long[] first = spread(i % 13, i);
                long[] second = spread(i % 3, -i);
                return mix(mix(Arrays.hashCode(values), comparisons.count),
                        Arrays.hashCode(first) + 7L * Arrays.hashCode(second));
            }
        }.verify();
    }

    private static int descend(int n, int divisor) {
        if (n == 0) {
            return 100 / divisor;
        }
        if (n % 8 != 0) {
            return 1 + descend(n - 1, divisor);
        }
        try {
            return 2 + descend(n - 1, divisor);
        } catch (ArithmeticException e) {
            if (n == 8) {
                throw e;
            }
            return -n;
        }
    }

    @Test
    void exceptionsUnwindToTheirHandlerOrLeaveTheKernel() {
        class Descending extends Values {
            private int least = 16;

            @Override
            long value(int i) {
                return descend(least + i % 20, i % 3);
            }
        }

        // Once the JIT has seen it thrown often, it comes without a stack.
        int line = assertThrows(ArithmeticException.class, () -> descend(0, 0)).getStackTrace()[0].getLineNumber();
        Descending kernel = new Descending();
        kernel.verify();
        kernel.least = 0;
        Throwable thrown = OnDevice.fault(kernel, Range.create(Values.SIZE));
        assertEquals("java.lang.ArithmeticException: / by zero", thrown.toString());
        assertEquals(line, thrown.getStackTrace()[0].getLineNumber());
    }

    @Test
    void aRecursionMayHaveBarriersAndTakeTickets() {
        class Folding extends Kernel {
            private final AtomicInteger tickets = new AtomicInteger();
            private final int[] taken = new int[64 * 5];
            private final int[] out = new int[64];
            @Local
            private final int[] shared = new int[16];

            int fold(int width) {
                taken[tickets.getAndIncrement()]++;
                if (width == 16) {
                    return getGlobalId();
                }
                int own = fold(width * 2);
                shared[getLocalId()] = own;
                localBarrier();
                int sum = own * 3 + shared[getLocalId() ^ width];
                localBarrier();
                return sum;
            }

            @Override
            public void run() {
                out[getGlobalId()] = fold(1);
            }
        }

        OnDevice.assertSameAsJava(Folding::new, Range.create(64, 16));
    }

    private static int depth(int n) {
        return n == 0 ? 0 : 1 + depth(n - 1);
    }

    private static void addDepths(int[] totals, int deepest) {
        Parallel.forEach(totals.length, i -> {
            totals[i]++;
            totals[i] += depth(i == 77 ? deepest : i);
        });
    }

    private static List<Diagnostic> assertRan(boolean onDevice) {
        Execution record = Kernlift.lastExecution().orElseThrow();
        assertEquals(onDevice, record.ranOn().orElseThrow().place().isOpenCl(), record.toString());
        return record.diagnostics();
    }

    @Test
    @FallsBack
    void aLaunchThatGoesTooDeepLeavesNoTraceAndRunsInJava() {
        int[] totals = new int[300];
        addDepths(totals, 1023);
        assertRan(true);
        addDepths(totals, 1024);
        Diagnostic reason = assertRan(false).get(0);
        assertEquals("KL126", "KL" + reason.code());
        assertContains(reason.cause(), "calls of depth() nest more than 1024 deep");
        assertEquals("depth", reason.path().get(0).getMethodName());
        try (Resident kept = Resident.of(totals)) {
            addDepths(totals, 1);
            assertRan(true);
            addDepths(totals, 2000);
            assertRan(false);
            kept.fetch();
        }
        Parallel.batch(() -> {
            addDepths(totals, 2);
            addDepths(totals, 1500);
            addDepths(totals, 3);
        });
        assertRan(true);
        int deep = 1023 + 1024 + 1 + 2000 + 2 + 1500 + 3;
        assertArrayEquals(IntStream.range(0, totals.length).map(i -> 7 + (i == 77 ? deep : 7 * i)).toArray(), totals);
        assertThrows(StackOverflowError.class, () -> addDepths(totals, -1));
    }
}
