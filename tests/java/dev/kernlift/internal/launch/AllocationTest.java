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
    private static final int LAUNCHES = 500;

    private static final class Counter extends Kernel {
        final int[] counts = new int[64];

        @Override
        public void run() {
            counts[getGlobalId()]++;
        }
    }

    /** Launches {@code 2 * LAUNCHES} times. */
    private static long bytesOfEach(Runnable launch) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = 0;
        for (int i = 0; i < 2 * LAUNCHES; i++) {
            before = i == LAUNCHES ? threads.getCurrentThreadAllocatedBytes() : before;
            launch.run();
        }
        assertTrue(before > 0, "the JVM does not count allocations");
        return (threads.getCurrentThreadAllocatedBytes() - before) / LAUNCHES;
    }

    @Test
    void aRepeatedExecuteAllocatesNothing() {
        Range range = Range.create(64);
        Counter kernel = OnDevice.execute(new Counter(), range);
        long bytes = bytesOfEach(() -> kernel.execute(range));
        OnDevice.assertRanOnDevice(kernel);
        assertEquals(2 * LAUNCHES + 1, kernel.counts[63]);
        assertTrue(bytes < 16, bytes + " bytes");
    }

    @Test
    void aRepeatedLoopAllocatesOnlyItsLambdaAndItsCall() {
        int[] counts = new int[64];
        long bytes = bytesOfEach(() -> Parallel.forEach(counts.length, i -> counts[i]++));
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        assertEquals(2 * LAUNCHES, counts[63]);
        assertTrue(bytes < 160, bytes + " bytes");
    }
}
