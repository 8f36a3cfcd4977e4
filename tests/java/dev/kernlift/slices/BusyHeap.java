package dev.kernlift.slices;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;

/**
 * Launches on ever new arrays while another thread allocates, drops and collects, so that the arrays move. The
 * arguments are the number of elements and of launches. It prints the other thread's longest allocation too.
 */
final class BusyHeap {
    private static final int KEPT = 64;
    private static volatile boolean done;

    private BusyHeap() {
    }

    static final class Add extends Kernel {
        int[] steps;
        int[] totals;

        @Override
        public void run() {
            totals[getGlobalId()] += steps[getGlobalId()];
        }
    }

    /** Gives its longest allocation, in milliseconds. */
    private static long churn() {
        byte[][] kept = new byte[KEPT][];
        long longest = 0;
        for (int round = 1; !done; round++) {
            long start = System.nanoTime();
            kept[round % KEPT] = new byte[round % KEPT == 0 ? 8 << 20 : 64 << 10];
            longest = Math.max(longest, System.nanoTime() - start);
            if (round % (8 * KEPT) == 0) {
                System.gc();
            }
        }
        return longest / 1_000_000;
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] arguments) {
        int size = Integer.parseInt(arguments[0]);
        int launches = Integer.parseInt(arguments[1]);
        int[] steps = Shapes.random(size);
        Range range = Range.create(size);
        Add kernel = new Add();
        kernel.steps = steps;
        kernel.totals = new int[size];
        OnDevice.execute(kernel, range);

        long before = collections();
        CompletableFuture<Long> other = CompletableFuture.supplyAsync(BusyHeap::churn);
        int count = 1;
        for (; count < launches || collections() < before + launches; count++) {
            if (count % 3 == 0) {
                kernel.steps = steps.clone();
                kernel.totals = kernel.totals.clone();
            }
            OnDevice.execute(kernel, range);
        }
        done = true;
        long longest = other.join();
        for (int i = 0; i < size; i++) {
            if (kernel.totals[i] != count * steps[i] || kernel.steps[i] != steps[i]) {
                throw new AssertionError("element " + i + " is wrong after " + count + " launches");
            }
        }
        System.out.println("all right; the longest allocation took " + longest + " ms");
    }
}
