package dev.kernlift.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Local and group ids without a division. */
class AxisTest {
    private static final int MOST = Integer.MAX_VALUE;

    /** A reciprocal is furthest out just below the last multiple. */
    @Test
    void idsAreExactUpToTheLargestRange() {
        IntStream large = IntStream.concat(IntStream.of(1 << 30, (1 << 30) + 1, MOST),
                new SplittableRandom(1).ints(2000, 1, MOST));
        IntStream.concat(IntStream.rangeClosed(1, 8200), large).forEach(size -> {
            Axis axis = new Axis(MOST, size);
            assertEquals((MOST - 1) / size + 1, axis.groups);
            for (int id : new int[] {0, size - 1, size, MOST / size * size - 1, MOST / size * size, MOST}) {
                for (boolean shifts : new boolean[] {false, Integer.bitCount(size) == 1}) {
                    assertEquals(id / size, axis.groupId(id, shifts));
                    assertEquals(id % size, axis.localId(id, shifts));
                }
            }
        });
    }
}
