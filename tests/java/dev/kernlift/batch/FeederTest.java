package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Long batches on a GPU whose launches a second thread gives to the driver. */
class FeederTest {
    private static final int NVIDIA = 0x10de;
    private static final int INVALID_OPERATION = -59;

    @TempDir
    static Path folder;

    @SuppressWarnings("try")
    static final class Scenes {
        /** It leaves an incomplete row, and groups that are partly empty. */
        private static final int N = 20_011;

        public static void main(String[] args) {
            switch (args[0]) {
                case "solve" -> solve();
                case "sweep" -> sweep();
                case "watch" -> watch();
                default -> throw new IllegalArgumentException(args[0]);
            }
            System.out.print(" " + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }

        private static void relax(double[] x, int steps) {
            for (int step = 0; step < steps; step++) {
                Parallel.forEach(N, i -> x[i] += i % 7);
                double scale = 1 / Math.sqrt(Parallel.sumDouble(N, i -> x[i] * x[i]));
                double top = Parallel.maxLong(N, i -> (long) x[i]) * 0.5;
                Parallel.forEach(N, i -> x[i] = x[i] * scale + top);
                Parallel.forEach(N / 2, i -> x[2 * i] -= x[2 * i + 1]);
            }
        }

        private static void solve() {
            double[] expected = new double[N];
            double[] actual = new double[N];
            Parallel.on("java").batch(() -> relax(expected, 600));
            Parallel.batch(() -> relax(actual, 300));
            long launches = Kernlift.statistics().launches();
            Parallel.batch(() -> relax(actual, 300));
            long each = (Kernlift.statistics().launches() - launches) / 300;
            System.out.print(Arrays.equals(expected, actual) + " " + each);
        }

        private static int digest() {
            double[] x = new double[N];
            Parallel.batch(() -> relax(x, 3));
            return Arrays.hashCode(x);
        }

        /** Fails each of the driver's calls in turn. */
        private static void sweep() {
            FakeCounters driver = FakeCounters.ofThisJvm();
            Set<Integer> digests = new TreeSet<>(Set.of(digest()));
            long before = driver.calls();
            digest();
            for (long call = 1, calls = driver.calls() - before; call <= calls; call++) {
                driver.failCall(call, INVALID_OPERATION);
                digests.add(digest());
                driver.stopFailing();
            }
            digest();
            System.out.print(digests.size() + " " + (driver.failures() > 20) + " " + driver.misuses());
        }

        /** Another thread's launches must see all those that the batch has queued on a resident array, or none. */
        private static void watch() {
            int[] counts = new int[N];
            boolean isSteady = true;
            try (var kept = Resident.of(counts)) {
                CompletableFuture<Void> batch = Parallel.batchAsync(() -> {
                    for (int step = 0; step < 3000; step++) {
                        int now = step;
                        Parallel.forEach(N, i -> counts[i] = Math.max(counts[i], now));
                        Parallel.forEach(N - 1, i -> counts[i] = Math.max(counts[i], now));
                    }
                });
                for (long last = 0; !batch.isDone();) {
                    long sum = Parallel.sumLong(N - 1, i -> counts[i]);
                    isSteady &= sum % (N - 1) == 0 && sum >= last;
                    last = sum;
                }
                batch.join();
                Parallel.forEach(N, i -> counts[i]++);
            }
            System.out.print(isSteady + " " + counts[0]);
        }
    }

    private static String play(String scene) {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Fed").vendor("NVIDIA", NVIDIA);
        return new ChildJvm(folder).drivers(driver).run(Scenes.class, scene).successfulOut();
    }

    /** The first loop joins its reduction, and the arithmetic on the maximum joins that one's last round. */
    @Test
    void reductionsAndTheirArithmeticGiveJavasBitsInFewLaunches() {
        assertEquals("true 8 GPU", play("solve"));
    }

    @Test
    @FallsBack
    void noFailedCallChangesTheAnswer() {
        assertEquals("1 true 0 GPU", play("sweep"));
    }

    @Test
    void anotherThreadWaitsForTheLaunchesThatTheDriverHasNotBeenGiven() {
        assertEquals("true 3000 GPU", play("watch"));
    }
}
