package dev.kernlift.internal.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.sun.management.ThreadMXBean;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.OnDevice;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

/** What a repeated launch takes of the Java heap, even before the JIT has removed anything. */
class AllocationTest {
    private static final int LAUNCHES = 100;
    private static final int ROUNDS = 10;

    private static final class Counter extends Kernel {
        final int[] counts = new int[64];

        @Override
        public void run() {
            counts[getGlobalId()]++;
        }
    }

    /** In the leanest round, since the thread that asks the JIT for a method may first have to load classes. */
    private static long bytesOfEach(Runnable launch) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            assertTrue(before > 0, "the JVM does not count allocations");
            for (int i = 0; i < LAUNCHES; i++) {
                launch.run();
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least / LAUNCHES;
    }

    @Test
    void aRepeatedExecuteAllocatesNothing() {
        Range range = Range.create(64);
        Counter kernel = OnDevice.execute(new Counter(), range);
        long bytes = bytesOfEach(() -> kernel.execute(range));
        OnDevice.assertRanOnDevice(kernel);
        assertEquals(ROUNDS * LAUNCHES + 1, kernel.counts[63]);
        assertTrue(bytes < 16, bytes + " bytes");
    }

    @Test
    void aRepeatedLoopAllocatesOnlyItsLambdaAndItsCall() {
        int[] counts = new int[64];
        long bytes = bytesOfEach(() -> Parallel.forEach(counts.length, i -> counts[i]++));
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        assertEquals(ROUNDS * LAUNCHES, counts[63]);
        assertTrue(bytes < 160, bytes + " bytes");
    }
}
