package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Work items that pass data to one another get fences, and others with atomics are spared them. */
class HandOverTest {
    private static final int N = 10_000;
    private static final String FENCE = "kl_fence();";
    private static final String ACQUIRE = "kl_acquire();";

    private final int[] parts = new int[N];
    private final int[] out = new int[N];
    private final AtomicInteger count = new AtomicInteger();

    private static final class Flags {
        private volatile int left;
        private volatile int right;
    }

    private static String sourceOf(IntConsumer body) {
        String plan = Kernlift.explain(() -> Parallel.forEach(N, body));
        Where.DEVICE.assertRanHere();
        return plan;
    }

    @Test
    void theLastItemSeesWhatAllOthersStored() {
        String source = sourceOf(i -> {
            parts[i] = i;
            if (count.incrementAndGet() == N) {
                for (int part : parts) {
                    out[0] += part;
                }
            }
        });
        assertEquals(N * (N - 1) / 2, out[0]);
        assertContains(source, FENCE, "((volatile global int*)parts_)[");
    }

    @Test
    void soItDoesTheirAtomicUpdates() {
        AtomicInteger total = new AtomicInteger();
        String source = sourceOf(i -> {
            total.addAndGet(i);
            if (count.incrementAndGet() == N) {
                out[0] = total.get();
            }
        });
        assertEquals(N * (N - 1) / 2, out[0]);
        assertContains(source, FENCE);
    }

    @Test
    void aVolatileFieldPublishesAnElement() {
        Flags flags = new Flags();
        String source = sourceOf(i -> {
            if (i == 0) {
                parts[0] = 7;
                flags.left = 1;
            }
            out[i] = flags.left == 1 ? parts[0] : 7;
        });
        assertEquals(7 * N, Arrays.stream(out).sum());
        assertContains(source, FENCE);
    }

    @Test
    void ofTwoItemsThatRaiseTheirFlagsOneSeesTheOthers() {
        Flags flags = new Flags();
        String source = sourceOf(i -> {
            if (i == 0) {
                flags.left = 1;
                out[i] = flags.right;
            } else if (i == N - 1) {
                flags.right = 1;
                out[i] = flags.left;
            }
        });
        assertEquals(1, out[0] | out[N - 1]);
        assertContains(source, FENCE);
    }

    @Test
    void theSameHoldsForTheElementsOfAnAtomicArray() {
        AtomicIntegerArray flags = new AtomicIntegerArray(N);
        String source = sourceOf(i -> {
            flags.set(i, 1);
            out[i] = flags.get(N - 1 - i);
        });
        assertTrue(IntStream.range(0, N).allMatch(i -> out[i] + out[N - 1 - i] > 0));
        assertContains(source, FENCE, ACQUIRE);
    }

    @Test
    void storesToVolatileFieldsInTwoOrdersCannotBothLose() {
        Flags flags = new Flags();
        String source = sourceOf(i -> {
            if (i == 0) {
                flags.left = 1;
                flags.right = 2;
            } else if (i == N - 1) {
                flags.right = 1;
                flags.left = 2;
            }
        });
        assertTrue(flags.left + flags.right > 2);
        assertContains(source, FENCE);
    }

    @Test
    void theLastItemMayOverwriteWhatOthersStored() {
        String source = sourceOf(i -> {
            parts[i] = 1;
            if (count.incrementAndGet() == N) {
                Arrays.fill(parts, 2);
            }
        });
        assertEquals(2 * N, Arrays.stream(parts).sum());
        assertContains(source, FENCE);
    }

    @Test
    void theLastItemMayOverwriteWhatOthersLoaded() {
        String source = sourceOf(i -> {
            out[i] = parts[i];
            if (count.incrementAndGet() == N) {
                Arrays.fill(parts, 2);
            }
        });
        assertEquals(0, Arrays.stream(out).sum());
        assertContains(source, FENCE);
    }

    @Test
    void aSignalMayBePassedOnThroughAnother() {
        AtomicInteger relay = new AtomicInteger();
        String source = sourceOf(i -> {
            if (i == 0) {
                parts[0] = 7;
                count.set(1);
            } else if (i == 1) {
                relay.set(count.get());
            }
            out[i] = relay.get() == 1 ? parts[0] : 7;
        });
        assertEquals(7 * N, Arrays.stream(out).sum());
        assertContains(source, FENCE, "((volatile global int*)parts_)[");
    }

    @Test
    void aSearchThatClaimsVerticesAndQueuesThemKeepsItsPlainStores() {
        AtomicIntegerArray seen = new AtomicIntegerArray(N);
        String source = sourceOf(i -> {
            for (int vertex = i; vertex < Math.min(N, i + 3); vertex++) {
                if (seen.get(vertex) == 0 && seen.compareAndSet(vertex, 0, 1)) {
                    out[count.getAndIncrement()] = vertex;
                }
            }
        });
        assertEquals(N * (N - 1) / 2, Arrays.stream(out).sum());
        assertLacks(source, "((volatile global int*)out_)[");
    }

    @Test
    void countersAndTicketsNeedNoFence() {
        AtomicIntegerArray bins = new AtomicIntegerArray(3);
        AtomicInteger total = new AtomicInteger();
        String source = sourceOf(i -> {
            for (int part = 0; part < i % 3; part++) {
                bins.incrementAndGet(part);
                total.accumulateAndGet(i, Math::max);
                out[count.getAndIncrement()] = 1;
            }
        });
        assertEquals(N - 1, Arrays.stream(out).sum());
        assertEquals(N - 1, bins.get(0) + bins.get(1));
        assertEquals(N - 2, total.get());
        assertLacks(source, FENCE, ACQUIRE);
    }
}
