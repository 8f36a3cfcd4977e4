package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.api.Test;

/** The JDK's methods whose own bytecode a device could not run. */
class LibraryTest {
    record Hit(int distance, float weight) {}

    record Ray(Hit first, char kind) {}

    private static int scatter(int i, int k) {
        return (i * 31 + k * k * 17) % 23 - 9;
    }

    @Test
    void arraysAreSortedComparedAndCopied() {
        new Values() {
            private final Map<Integer, Float> weights = new HashMap<>(Map.of(1, 2f, 17, 3f, 200, 4f));
            private int size = 50;

            @Override
            long value(int i) {
                int[] ints = new int[size];
                float[] floats = {0f, Float.NaN, -0f, i, -i, 100, Float.NEGATIVE_INFINITY};
                Hit[] hits = new Hit[6];
                Arrays.setAll(ints, k -> scatter(i, k));
                Arrays.setAll(hits, k -> new Hit(scatter(i, k) / 4, k));
                int[] unsorted = ints.clone();
                Arrays.sort(ints, i % 4, size);
                Arrays.sort(floats);
                Arrays.sort(hits, Comparator.comparingInt(Hit::distance));
                long hash = mix(Arrays.hashCode(ints), Arrays.hashCode(floats));
                hash = mix(hash, Arrays.hashCode(Arrays.copyOf(hits, 7)));
                hash = mix(mix(hash, Arrays.mismatch(ints, unsorted)), Arrays.compare(ints, unsorted));
                hash = mix(hash, Arrays.equals(new double[] {Double.NaN, i % 2}, new double[] {Double.NaN, 0}) ? 1 : 0);
                Object either = i % 2 == 0 ? hits[0] : ints;
                hash = mix(hash, Hit.class.isInstance(either) ? Hit.class.cast(either).weight() : -1);
                return mix(hash, weights.getOrDefault(i, 0f));
            }
        }.verify();
    }

    @Test
    void atomicArraysAndFlagsCountEveryUpdate() {
        AtomicIntegerArray bins = new AtomicIntegerArray(7);
        AtomicLongArray largest = new AtomicLongArray(2);
        AtomicBoolean isTaken = new AtomicBoolean();
        AtomicInteger winners = new AtomicInteger();
        OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                bins.incrementAndGet(i % bins.length());
                largest.accumulateAndGet(i % 2, (long) i << 32, Math::max);
                if (isTaken.compareAndSet(false, true)) {
                    winners.setRelease(winners.getAcquire() + 1);
                }
            }
        }, 700);
        assertEquals("[100, 100, 100, 100, 100, 100, 100]", bins.toString());
        assertEquals(698L << 32, largest.get(0));
        assertEquals(699L << 32, largest.get(1));
        assertEquals("true 1", isTaken + " " + winners);
    }

    @Test
    void messagesMayBeFormattedAndNameRecords() {
        class Failing extends Values {
            private final AtomicIntegerArray bins = new AtomicIntegerArray(3);
            private int way;

            @Override
            long value(int i) {
                if (i != 77) {
                    return 0;
                }
                switch (way) {
                    case 0 -> throw new IllegalStateException(String.format("%5d is %.2f%% %s%n", i, i / 3f, "off"));
                    case 1 -> throw new IllegalStateException("%s at 0x%s".formatted(i * 3L, Integer.toHexString(-i)));
                    case 2 -> throw new IllegalStateException("lost " + new Ray(new Hit(i, 0.5f), 'r'));
                    case 3 -> Arrays.sort(new int[3], i, 2);
                    case 4 -> Objects.checkFromToIndex(1, i, 9);
                    case 5 -> Objects.checkFromIndexSize(1, i, 9);
                    default -> bins.addAndGet(i, 1);
                }
                return 0;
            }
        }

        Failing kernel = new Failing();
        for (kernel.way = 0; kernel.way < 7; kernel.way++) {
            kernel.verifyFault(77);
        }
    }
}
