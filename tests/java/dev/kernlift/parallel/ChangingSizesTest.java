package dev.kernlift.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.OnDevice;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Launches that are planned ahead, or from an earlier one's transformations, keep all that their own sizes need. */
class ChangingSizesTest {
    @AfterEach
    void assertOnDevice() {
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWindowThatSlidesPastTheEndThrowsThere(boolean inBatch) {
        int[] hits = new int[900];
        int[] done = new int[1];
        Runnable slide = () -> {
            for (int step = 0; step < 2000; step++) {
                int offset = step;
                Parallel.forEach(1, i -> hits[offset + i] += offset);
                done[0]++;
            }
        };
        Throwable thrown =
                assertThrows(ArrayIndexOutOfBoundsException.class, inBatch ? () -> Parallel.batch(slide) : slide::run);
        assertEquals("Index 900 out of bounds for length 900", thrown.getMessage());
        assertEquals(900, done[0]);
        assertArrayEquals(IntStream.range(0, 900).toArray(), hits);
    }

    /** More launches than a kernel keeps plans for, with a step that changes while the next ones are being planned. */
    @Test
    void aKernelsGrowingRangeReachesEachItemOnce() {
        int[] hits = new int[8000];
        int[] expected = new int[hits.length];
        Kernel count = new Kernel() {
            @Override
            public void run() {
                hits[getGlobalId()]++;
            }
        };
        for (int size = 1; size <= hits.length; size += size < 5000 ? 1 : 7) {
            OnDevice.execute(count, Range.create(size));
            for (int i = 0; i < size; i++) {
                expected[i]++;
            }
        }
        assertArrayEquals(expected, hits);
    }

    @Test
    void aPrivateArrayGrowsFromNothing() {
        int[] sums = new int[8];
        for (int step = 64; step < 127; step++) {
            int length = step;
            Parallel.forEach(sums.length, i -> {
                int[] own = new int[Math.max(0, length - 110)];
                for (int k = 0; k < own.length; k++) {
                    own[k] = i;
                }
                for (int k = own.length - 1; k >= 0; k--) {
                    sums[i] += own[k];
                }
            });
        }
        assertArrayEquals(IntStream.range(0, 8).map(i -> 136 * i).toArray(), sums);
    }

    @Test
    void sumsOfEveryLengthAreRight() {
        int[] terms = IntStream.rangeClosed(1, 700).toArray();
        for (int count = terms.length; count > 0; count--) {
            assertEquals(count * (count + 1L) / 2, Parallel.sumLong(count, i -> terms[i]));
        }
    }
}
