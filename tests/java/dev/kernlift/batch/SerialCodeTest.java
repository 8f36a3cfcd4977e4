package dev.kernlift.batch;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.kernlift.Parallel;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** Code that a batch cannot see into still sees the launches' results, and they its stores. */
class SerialCodeTest {
    private static final int N = 1000;
    private static final int[] SHARED = new int[N];

    private final int[] values = new int[N];
    private final List<Object> seen = new ArrayList<>();
    private volatile int flag;

    private static final class Late {
        static final int FIRST = SHARED[0]++;
    }

    private static class Base {
        int built;

        Base(int[] values) {
            built += values[0];
        }

        int describe() {
            return built;
        }
    }

    private interface Scaled {
        default int factor() {
            return 100;
        }
    }

    private static final class Noisy extends Base implements Scaled {
        Noisy(int[] values, List<Object> seen) {
            super(values);
            values[1]++;
            Parallel.forEach(N, i -> values[i]++);
            seen.add(String.valueOf(new StringBuilder().append(values[1])));
        }

        @Override
        int describe() {
            return super.describe() * factor();
        }
    }

    private void count() {
        Parallel.forEach(N, i -> values[i]++);
    }

    private synchronized int locked() {
        return values[0]++;
    }

    private int sumOfAll() {
        int sum = 0;
        for (int turn = 0; turn < 500; turn++) {
            for (int i = 0; i < N; i++) {
                sum += values[i]++ & 1;
            }
        }
        return sum;
    }

    private static int depthOf(int depth) {
        return depth == 0 ? 0 : 1 + depthOf(depth - 1);
    }

    private void everything() {
        Map<String, int[]> named = new HashMap<>(Map.of("values", values));
        List<IntSupplier> ways = List.of(
                () -> Arrays.stream(values).sum(),
                () -> Arrays.hashCode(values),
                () -> values.clone()[3],
                () -> Arrays.copyOf(values, 5)[4],
                () -> named.get("values")[2]++,
                () -> named.computeIfAbsent("other", name -> new int[] {values[9]})[0],
                this::locked,
                this::sumOfAll,
                () -> new Noisy(values, seen).describe(),
                () -> CompletableFuture.supplyAsync(() -> values[5]--).join(),
                () -> flag++ + values[new Random(1).nextInt(N)]++,
                () -> ("" + values[0] + 1.5f + seen).length(),
                () -> MethodHandles.lookup().lookupClass().getName().length() + values[0],
                () -> depthOf(1000) + values[1],
                () -> {
                    Arrays.sort(values);
                    return values[0];
                });
        ways.forEach(way -> {
            count();
            seen.add(way.getAsInt());
        });
        count();
        seen.add(Arrays.hashCode(values));
    }

    @Test
    void eachWayToReachAnArrayGivesThePlainRunsAnswer() {
        SerialCodeTest plain = new SerialCodeTest();
        plain.everything();
        String plan = Traffic.of(this::everything).plan();
        assertEquals(plain.seen, seen);
        assertContains(plan, "locked(), which is synchronized", "uses the volatile field flag", "uses reflection",
                "CompletableFuture.supplyAsync()");
    }

    @Test
    void anInitialiserRunsInItsTurn() {
        String plan = Traffic.of(() -> {
            Parallel.forEach(N, i -> SHARED[i] = 4);
            seen.add(Late.FIRST);
            Parallel.forEach(N, i -> SHARED[i] *= 2);
        }).plan();
        assertEquals(List.of(4, 10, 8), List.of(seen.get(0), SHARED[0], SHARED[1]));
        assertContains(plan, "initialises", "Late");
    }

    @Test
    void aLongLoopIsLeftToTheJvm() {
        assertContains(Traffic.of(() -> {
            seen.add(sumOfAll());
            count();
        }).plan(), "sumOfAll(), which runs long in Java");
        assertEquals(List.of(250 * N, 501), List.of(seen.get(0), values[0]));
    }

    @Test
    void endlessRecursionOverflows() {
        assertThrows(StackOverflowError.class, () -> Parallel.batch(() -> {
            count();
            depthOf(-1);
        }));
        assertEquals(1, values[0]);
    }

    /** The JVM does not tell how deep the stack of a lambda's class is, and the most that it could be takes 768 KB. */
    @Test
    void aCallOfALambdaTakesLittleMemory() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Runnable step = () -> Parallel.forEach(N, i -> values[i]++);
        Traffic.of(step);
        long before = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
        for (int turn = 0; turn < 100; turn++) {
            Parallel.batch(step);
        }
        long each = (threads.getThreadAllocatedBytes(Thread.currentThread().getId()) - before) / 100;
        assertTrue(each < 100_000, each + " bytes");
        assertEquals(101, values[0]);
    }
}
