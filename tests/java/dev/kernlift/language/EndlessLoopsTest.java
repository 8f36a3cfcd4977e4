package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What ends in Java does not go on for ever on a device, and what ends anyway stays there. */
class EndlessLoopsTest {
    private static final int ITEMS = 64;
    private static volatile boolean stop;

    private final AtomicBoolean flag = new AtomicBoolean();
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicLong ticket = new AtomicLong();
    private final AtomicIntegerArray cells = new AtomicIntegerArray(2 * ITEMS);
    private final AtomicReference<String> message = new AtomicReference<>();
    private final int[] work = new int[ITEMS];
    private volatile int level;
    private volatile int[] latest = {0};
    private long limit = ITEMS;
    private long forEver = Long.MAX_VALUE;

    private static Kernel kernelOf(IntConsumer body) {
        return new Kernel() {
            @Override
            public void run() {
                body.accept(getGlobalId());
            }
        };
    }

    private boolean isHigh() {
        return level > 3;
    }

    private void throwIfStopped() {
        if (stop) {
            throw new IllegalStateException();
        }
    }

    private static Diagnostic assertRefused(String code, String words, IntConsumer body) {
        Diagnostic refusal = OnDevice.refusal(kernelOf(body), Range.create(ITEMS)).get(0);
        assertEquals(code, "KL" + refusal.code(), refusal.toString());
        assertContains(refusal.cause(), words);
        assertEquals("EndlessLoopsTest.java", refusal.path().get(0).getFileName());
        return refusal;
    }

    private void assertWaits(String name, IntConsumer body) {
        assertLacks(assertRefused("KL115", name + " to change", body).cause(), "steps");
    }

    /** Each of these takes about a second, so the others are only explained. */
    private void assertRunsOutOfSteps(String name, IntConsumer body) {
        assertContains(assertRefused("KL115", name + " to change", body).cause(), "4 billion steps");
        assertArrayEquals(new int[ITEMS], work);
    }

    private void assertHasBudget(String name, IntConsumer body) {
        assertContains(Kernlift.explain(kernelOf(body), Range.create(ITEMS)), "steps that may wait for ", name);
    }

    @Test
    void aLoopThatCanOnlyWaitIsRefused() {
        assertWaits("stop", i -> {
            while (!stop) {
                work[i]++;
            }
        });
        assertWaits("latest", i -> {
            while (latest[0] == 0) {
                work[i]++;
            }
        });
        assertWaits("count", i -> {
            while (!count.compareAndSet(7, i + 1)) {
                work[i]++;
            }
        });
        assertWaits("message", i -> {
            while (message.get() == null) {
                work[i]++;
            }
        });
    }

    @Test
    void aLoopThatMayAlsoEndByItselfHasABudget() {
        assertHasBudget("level", i -> {
            boolean[] done = {false};
            while (!done[0]) {
                if (++work[i] % 100 == 0 && isHigh()) {
                    done[0] = true;
                }
            }
        });
        assertHasBudget("stop", i -> {
            while (++work[i] != 0) {
                throwIfStopped();
            }
        });
        assertHasBudget("stop", i -> {
            for (long k = 0; k <= forEver && !stop; k++) {
                work[i]++;
            }
        });
        assertHasBudget("flag", i -> {
            while (!flag.get()) {
                if (count.incrementAndGet() == work[i]) {
                    flag.set(true);
                }
            }
        });
        assertHasBudget("cells", i -> {
            for (int k = i; cells.get(k) == 0; k = (k + 1) % ITEMS) {
                work[i]++;
            }
        });
        assertRefused("KL129", "flag after it has updated", i -> {
            while (ticket.getAndIncrement() < limit && !flag.get()) {
                work[i]++;
            }
        });
    }

    @Test
    void aLaunchThatRunsOutOfStepsLeavesNoTrace() {
        assertRunsOutOfSteps("stop", i -> {
            for (int k = 0; k < 1_000_000 && !stop; k++) {
                for (int inner = 0; inner < 1_000_000; inner++) {
                    work[i] += inner / (k + 1);
                }
            }
        });
        assertRunsOutOfSteps("cells", i -> {
            for (int place = i; !cells.compareAndSet(place, 1, 2); place = (place + 1) % ITEMS) {
                work[i]++;
            }
        });
    }

    @Test
    void anAtomicThatIsUsedAsALockIsRefused() {
        assertRefused("KL118", "count like a lock", i -> {
            while (!count.compareAndSet(0, 1)) {
                work[i]++;
            }
            work[0]++;
            count.set(0);
        });
        assertRefused("KL118", "flag like a lock", i -> {
            if (!flag.getAndSet(true)) {
                work[0]++;
                flag.set(false);
            }
        });
        assertRefused("KL118", "count like a lock", i -> {
            if (count.decrementAndGet() >= 0) {
                work[0]++;
            }
            count.incrementAndGet();
        });
    }

    @Test
    void countedLoopsAndRetriesStayOnTheDevice() {
        OnDevice.execute(kernelOf(i -> {
            for (int k = 0; k < i && !stop && message.get() == null; k++) {
                work[i]++;
            }
            int start = level;
            for (long k = flag.get() ? 0 : 10; k > 0; k -= 2) {
                count.updateAndGet(old -> old + 2);
            }
            for (int n = i + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
                ticket.accumulateAndGet(n + start, Math::max);
            }
            boolean done = false;
            while (!done) {
                int old = cells.get(0);
                done = old >= i || cells.compareAndSet(0, old, i);
            }
        }), ITEMS);
        assertArrayEquals(IntStream.range(0, ITEMS).toArray(), work);
        assertEquals(List.of(10 * ITEMS, 9232L, ITEMS - 1), List.of(count.get(), ticket.get(), cells.get(0)));
    }

    @Test
    void aCountedLoopThatEndsInAThrowStaysOnTheDevice() {
        Throwable thrown = OnDevice.fault(kernelOf(i -> {
            for (int k = 0; k < limit; k++) {
                work[i] = count.incrementAndGet();
            }
            throw new IllegalStateException("no more");
        }), Range.create(1));
        assertEquals(List.of("no more", (int) limit), List.of(thrown.getMessage(), work[0]));
    }

    @Test
    void queuesAndTraversalsStayOnTheDevice() {
        AtomicIntegerArray parents = new AtomicIntegerArray(IntStream.range(0, ITEMS).map(i -> i / 2).toArray());
        OnDevice.execute(kernelOf(i -> {
            for (int k = count.getAndIncrement(); k < ITEMS; k = count.getAndIncrement()) {
                for (int node = k; parents.get(node) != node; node = parents.get(node)) {
                    work[k]++;
                }
            }
            long key;
            while ((key = ticket.incrementAndGet()) <= limit) {
                int place = (int) key % 7;
                while (!cells.compareAndSet(place, 0, (int) key)) {
                    place = (place + 1) % cells.length();
                }
            }
        }), ITEMS);
        assertArrayEquals(IntStream.range(0, ITEMS).map(i -> 32 - Integer.numberOfLeadingZeros(i)).toArray(), work);
        assertEquals(ITEMS * (ITEMS + 1) / 2, IntStream.range(0, cells.length()).map(cells::get).sum());
    }

    private static int root(int[] parents, int node) {
        return parents[node] == node ? node : root(parents, parents[node]);
    }

    @Test
    void endlessTailRecursionOverflowsTheStack() {
        int[] parents = {1, 0};
        Kernel kernel = kernelOf(i -> {
            try {
                work[0] = root(parents, 0);
            } catch (StackOverflowError e) {
                work[0] = -1;
            }
            work[1] = root(parents, 1);
        });
        Throwable thrown = OnDevice.fault(kernel, Range.create(1));
        assertInstanceOf(StackOverflowError.class, thrown);
        assertEquals("root", thrown.getStackTrace()[0].getMethodName());
        assertEquals(-1, work[0]);
        // If every item went to the limit, this would take an hour.
        assertInstanceOf(StackOverflowError.class,
                OnDevice.fault(kernelOf(i -> work[0] = root(parents, i & 1)), Range.create(1 << 20)));
    }

    private static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    private static int sumUpTo(int n, int sum) {
        return n <= 0 ? sum : sumUpTo(n - 1, sum + n);
    }

    @Test
    void tailRecursionThatMustEndIsNotCounted() {
        Stream.of(kernelOf(i -> work[i] = gcd(work[i], i)), kernelOf(i -> work[i] = sumUpTo(i, 0)))
                .map(kernel -> Kernlift.explain(kernel, Range.create(ITEMS)))
                .forEach(plan -> assertFalse(plan.contains("StackOverflowError") || plan.contains("KL1"), plan));
    }
}
