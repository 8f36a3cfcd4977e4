package dev.kernlift.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several threads launch at once, with items that pause, nest and throw, while the pool's threads come and go. */
class CrowdTest {
    /** Counts the visits to each item of a plane. */
    static final class Visits extends Kernel {
        private final AtomicIntegerArray counts;
        private final AtomicInteger running = new AtomicInteger();
        private final int width;
        private final int special;
        private final Runnable event;

        Visits(int width, int height, int special, Runnable event) {
            counts = new AtomicIntegerArray(width * height);
            this.width = width;
            this.special = special;
            this.event = event;
        }

        @Override
        public void run() {
            int index = getGlobalId(1) * width + getGlobalId(0);
            running.incrementAndGet();
            try {
                counts.incrementAndGet(index);
                if (index == special) {
                    event.run();
                }
            } finally {
                running.decrementAndGet();
            }
        }
    }

    static final class Program {
        private static final int LAUNCHERS = 3;

        public static void main(String[] args) throws InterruptedException {
            int launches = Integer.parseInt(args[0]);
            int done = crowd(launches);
            while (hasWorkers()) {
                Thread.sleep(100);
            }
            System.out.print(done + crowd(launches));
        }

        static boolean hasWorkers() {
            return Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().startsWith("kernlift-worker"));
        }

        /** Gives the number of launches that went as they should. */
        static int crowd(int launches) throws InterruptedException {
            AtomicInteger done = new AtomicInteger();
            Thread[] launchers = IntStream.range(0, LAUNCHERS).mapToObj(seed -> new Thread(() -> {
                SplittableRandom random = new SplittableRandom(seed);
                for (int launch = 0; launch < launches; launch++) {
                    launch(random);
                    done.incrementAndGet();
                    LockSupport.parkNanos(random.nextInt(3) * Helpers.SPIN_NANOS);
                }
            })).toArray(Thread[]::new);
            for (Thread launcher : launchers) {
                launcher.start();
            }
            for (Thread launcher : launchers) {
                launcher.join();
            }
            return done.get();
        }

        static void launch(SplittableRandom random) {
            int width = 1 + random.nextInt(1 << random.nextInt(9));
            int height = 1 + random.nextInt(1 << random.nextInt(7));
            int special = random.nextInt(width * height);
            Runnable[] events = {
                () -> LockSupport.parkNanos(200_000),
                () -> check(Parallel.sumLong(50_000, i -> i) == 1_249_975_000L, "a nested sum is wrong"),
                () -> {
                    throw new ArithmeticException("planned");
                },
                () -> { },
            };
            int event = random.nextInt(events.length);
            Visits visits = new Visits(width, height, special, events[event]);
            boolean interrupted = random.nextInt(8) == 0;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            String failure = failureOf(visits, Range.create2D(width, height));
            check(Thread.interrupted() == interrupted, "the interrupt has changed");
            check(visits.running.get() == 0, "an item is still running");
            check(event == 2 ? failure.contains("(" + special % width + ", " + special / width + ")")
                    : failure.isEmpty(), "event " + event + " gave '" + failure + "'");
            for (int index = 0; index < width * height; index++) {
                int count = visits.counts.get(index);
                check(count == 1 || count == 0 && event == 2, "an item did not run once");
            }
        }

        static String failureOf(Kernel kernel, Range range) {
            try {
                kernel.execute(range);
                return "";
            } catch (AparapiKernelFailedException e) {
                return e.getMessage();
            }
        }

        static void check(boolean holds, String otherwise) {
            if (!holds) {
                throw new AssertionError(otherwise);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 23})
    void eachItemRunsOnceAndIdleThreadsEndAndAreReplaced(int processors, @TempDir Path folder) {
        assertEquals(String.valueOf(2 * Program.LAUNCHERS * 1000),
                new ChildJvm(folder).option("-XX:ActiveProcessorCount=" + processors)
                        .property("kernlift.device", "java").run(Program.class, "1000").successfulOut());
    }
}
