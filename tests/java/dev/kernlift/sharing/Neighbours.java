package dev.kernlift.sharing;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Parallel;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.OnDevice;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The child JVM of {@link NeighboursTest}. Its argument names the play. */
final class Neighbours {
    private static volatile Object sink;

    private Neighbours() {
    }

    private static final class Scale extends Kernel {
        final float[] in;
        final float[] out;

        Scale(float[] in, int items) {
            this.in = in;
            out = new float[items];
        }

        @Override
        public void run() {
            out[getGlobalId()] = 2 * in[getGlobalId()] + 1;
        }
    }

    private static final class Churn extends Kernel {
        final int[] out = new int[1 << 14];
        int steps = 1;

        @Override
        public void run() {
            out[getGlobalId()] = churn(getGroupId() * getLocalSize() + getLocalId()) + getNumGroups();
        }

        int churn(int seed) {
            int x = seed;
            for (int step = 0; step < steps; step++) {
                x = (x ^ x >> 7) * 31 + step;
            }
            return x;
        }
    }

    public static void main(String[] arguments) {
        System.out.println(switch (arguments[0]) {
            case "allocate" -> allocateBesideLaunches();
            case "drop" -> dropExplicitKernels();
            case "reduce" -> reduceAndAllocate();
            default -> cutALongLaunch();
        });
    }

    private static String allocateBesideLaunches() {
        Scale kernel = OnDevice.execute(new Scale(new float[200_000], 200_000), 200_000);
        AtomicInteger left = new AtomicInteger(2000);
        CompletableFuture<?>[] others = IntStream.range(0, 16).mapToObj(thread -> CompletableFuture.runAsync(() -> {
            while (left.get() > 0) {
                sink = new byte[100_000];
                Thread.yield();
            }
        }, task -> new Thread(task).start())).toArray(CompletableFuture<?>[]::new);
        try {
            while (left.decrementAndGet() > 0 && collections("") < 1000) {
                OnDevice.execute(kernel, 200_000);
            }
        } finally {
            left.set(0);
        }
        CompletableFuture.allOf(others).join();
        return "done";
    }

    private static long collections(String kind) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(bean -> bean.getName().contains(kind))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    private static String dropExplicitKernels() {
        float[] table = new float[8 << 20];
        for (int request = 0; request < 40; request++) {
            Scale kernel = new Scale(table, 1000);
            kernel.setExplicit(true);
            OnDevice.execute(kernel, 1000).get(kernel.out);
        }
        return collections("Old") + " full collections";
    }

    private static long sumOfMany() {
        byte[] data = new byte[170 << 20];
        data[5] = 3;
        return Parallel.sumLong(data.length, i -> data[i]);
    }

    private static String reduceAndAllocate() {
        long sum = sumOfMany();
        sink = new byte[200 << 20];
        return "sum " + sum;
    }

    private static int commands() {
        return Collections.frequency(FakeCounters.ofThisJvm().log(), "clEnqueueNDRangeKernel");
    }

    /** Runs a long launch while this thread keeps making short ones. */
    private static String cutALongLaunch() {
        Churn slow = new Churn();
        Range range = Range.create(slow.out.length, 16);
        Scale quick = OnDevice.execute(new Scale(new float[100], 100), 100);
        for (long nanos = 0; nanos < 30_000_000; slow.steps *= 2) {
            OnDevice.execute(slow, range);
            long start = System.nanoTime();
            OnDevice.execute(slow, range);
            nanos = System.nanoTime() - start;
        }
        slow.steps *= 16;
        int before = commands();
        CompletableFuture<Void> running = CompletableFuture.runAsync(() -> OnDevice.execute(slow, range));
        int shortOnes = 0;
        for (; !running.isDone(); shortOnes++) {
            OnDevice.execute(quick, 100);
        }
        running.join();
        int parts = commands() - before - shortOnes;
        boolean isRight = IntStream.of(0, 8191, slow.out.length - 1)
                .allMatch(i -> slow.out[i] == slow.churn(i) + range.getNumGroups(0));
        return "right " + isRight + ", cut " + (parts > 1);
    }
}
