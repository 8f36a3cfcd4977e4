package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.FallsBack;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a batch has put off or done ahead comes out right when the code takes an unusual turn. */
class SameAsPlainTest {
    private static final int N = 1000;

    private final double[] ramp = IntStream.rangeClosed(1, N).asDoubleStream().toArray();
    private final double[] out = new double[N];
    private final int[] wild = IntStream.range(0, N).map(i -> i == 5 ? -1 : i).toArray();

    private double mean() {
        return Parallel.sumDouble(N, i -> ramp[i]) / N;
    }

    private void fault() {
        Parallel.forEach(N, i -> out[i] = ramp[wild[i]]);
    }

    @Test
    @FallsBack
    void aValueThatTheDeviceDerivesReachesALaunchElsewhere() {
        Parallel.batch(() -> {
            double mean = mean();
            Parallel.on("java").forEach(N, i -> out[i] = ramp[i] - mean);
        });
        assertEquals(-499.5, out[0]);
    }

    private void shift(int size, double[] target, double amount) {
        Parallel.forEach(size, i -> target[i] += amount);
    }

    @Test
    void aLaterBatchRepeatsALaunchOnlyWithItsOwnArguments() {
        double[] other = new double[N];
        Traffic.of(() -> shift(N, out, 1));
        Traffic.of(() -> shift(N, out, 1));
        Traffic.of(() -> shift(N, out, 10));
        Traffic.of(() -> shift(1, out, 10));
        Traffic.of(() -> shift(1, other, 10));
        assertEquals(List.of(22.0, 12.0, 10.0, 0.0), List.of(out[0], out[1], other[0], other[1]));
    }

    @Test
    void aDerivedValueThatAFaultHasSkippedIsWorkedOutAgain() {
        Traffic.of(() -> {
            double mean = mean();
            for (int turn = 0; turn < 2; turn++) {
                try {
                    if (turn == 0) {
                        fault();
                    }
                    Parallel.forEach(N, i -> out[i] = mean);
                    System.nanoTime();
                } catch (ArrayIndexOutOfBoundsException expected) {
                    continue;
                }
            }
        });
        assertEquals(500.5, out[0]);
    }

    @Test
    void whatABatchRemembersKeepsNoArrayAlive() {
        double[] dropped = new double[N];
        WeakReference<double[]> weak = new WeakReference<>(dropped);
        Traffic.of(() -> shift(N, weak.get(), 1));
        assertEquals(1, dropped[0]);
        dropped = null;
        System.gc();
        assertNull(weak.get());
    }

    @Test
    void itSurvivesAStoreThatTheDeviceCannotMake() {
        double[][] rows = {ramp.clone(), ramp.clone()};
        Traffic.of(() -> {
            double sum = Parallel.sumDouble(N, i -> rows[i & 1][i]);
            double twice = 2 * sum;
            rows[0][0] = sum;
            Parallel.forEach(N, i -> out[i] = rows[0][i] + twice);
        });
        assertEquals(List.of(3 * 500_500.0, 2 * 500_500.0 + 2), List.of(out[0], out[1]));
    }

    @Test
    void aGeneratorAndATextAreTakenBack() {
        Random random = new Random(7);
        StringBuilder text = new StringBuilder("before");
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(() -> {
            fault();
            text.append(random.nextInt());
        }));
        assertEquals("before " + new Random(7).nextInt(), text + " " + random.nextInt());
    }

    @Test
    void theyCostNoWait() {
        Random random = new Random(7);
        StringBuilder text = new StringBuilder();
        Traffic.of(() -> {
            for (int step = 0; step < 10; step++) {
                int added = random.nextInt(100);
                Parallel.forEach(N, i -> out[i] += added);
                text.append(step);
            }
        }).assertAtMost(1, 8 * N, 8 * N);
        Random again = new Random(7);
        assertEquals("0123456789 " + IntStream.range(0, 10).mapToDouble(step -> again.nextInt(100)).sum(),
                text + " " + out[0]);
    }

    @Test
    @SuppressWarnings("try")
    void aLaunchThatAFaultHasSkippedLeavesResidentArraysAsTheyWere() {
        double[] kept = new double[N];
        try (var block = Resident.of(kept)) {
            assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(() -> {
                fault();
                Parallel.forEach(N, i -> kept[i] = 9);
            }));
            Arrays.fill(kept, 3);
            block.send();
            assertEquals(3.0 * N, Parallel.sumDouble(N, i -> kept[i]));
        }
        assertEquals("CPU", Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().toString());
    }

    private record Best(float value, int index) { }

    @Test
    void explainingAReductionOfOneTermLeavesItsResult() {
        Best[] best = new Best[1];
        Traffic.of(() -> best[0] = Parallel.reduce(1, new Best(0, -1), i -> new Best(i + 5, i + 7),
                (left, right) -> right.value > left.value ? right : left));
        assertEquals(new Best(5, 7), best[0]);
    }
}
