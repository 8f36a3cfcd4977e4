package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Sequential streams within a work item. */
class StreamsTest {
    private static final int[] INTS = new Random(1).ints(400, -50, 50).toArray();
    private static final double[] DOUBLES = new Random(2).doubles(400).map(x -> Math.pow(x - 0.5, 9)).toArray();

    record Point(int x, int y) {}

    @Test
    void stagesAndTerminalOperationsGiveJavasResults() {
        new Values() {
            private final String name = "kernel";

            IntStream window(int i) {
                return IntStream.range(0, i % 13).map(k -> INTS[i + k]);
            }

            @Override
            long value(int i) {
                long hash = window(i).filter(v -> v > -20).skip(1).limit(4).mapToLong(v -> v * 3L).max().orElse(-1);
                hash = mix(hash, window(i).dropWhile(v -> v < 0).takeWhile(v -> v > -30).reduce(1, (a, b) -> b - a));
                hash = mix(hash, Arrays.hashCode(window(i).filter(v -> v % 2 == 0).toArray()));
                hash = mix(hash, window(i).flatMap(v -> v < 0 ? null : IntStream.of(v, -v, 1)).limit(7).count());
                hash = mix(hash, window(i).allMatch(v -> v < 40) ? window(i).min().orElse(9) : 1);
                hash = mix(hash, window(i).mapToObj(v -> new Point(v % 5, v)).filter(point -> point.y() != 0)
                        .max(Comparator.comparingInt(Point::x)).map(Point::y).orElse(77));
                hash = mix(hash, Double.doubleToLongBits(Arrays.stream(DOUBLES, i, i + 99).sum()));
                hash = mix(hash, Double.doubleToLongBits(window(i).average().orElse(0.5)));
                hash = mix(hash, (float) DoubleStream.of(i, -0.0, 3.5).map(x -> -x).min().getAsDouble());
                hash = mix(hash, IntStream.iterate(i, v -> v > 1, v -> v % 2 == 0 ? v / 2 : 3 * v + 1).count());
                hash = mix(hash, IntStream.rangeClosed(Integer.MAX_VALUE - i % 3, Integer.MAX_VALUE).sum());
                hash = mix(hash, LongStream.rangeClosed(Long.MAX_VALUE - i % 3, Long.MAX_VALUE).sum());
                hash = mix(hash, LongStream.range(i, 9).summaryStatistics().getSum());
                return mix(hash, name.chars().filter(c -> c > 'a' + i % 26).findFirst().orElse(0));
            }
        }.verify();
    }

    @Test
    void stagesRunOnlyForTheElementsThatAreNeeded() {
        new Values() {
            @Override
            long value(int i) {
                long[] trace = {0};
                IntStream.iterate(i, v -> (int) (trace[0] = mix(trace[0], v))).limit(i % 4).forEach(v -> trace[0]++);
                IntStream.range(0, 9).peek(k -> trace[0] = mix(trace[0], k)).anyMatch(k -> k == i % 11);
                long sliced = IntStream.range(0, i).peek(k -> trace[0]++).skip(i % 7).limit(5).count();
                trace[0] = mix(trace[0], sliced);
                return mix(trace[0], IntStream.range(0, i).peek(k -> trace[0] = 0).count()) + trace[0];
            }
        }.verify();
    }

    @Test
    void misuseThrowsJavasExceptions() {
        class Failing extends Values {
            private int way;

            @Override
            long value(int i) {
                IntStream stream = IntStream.range(0, i == 5 ? 0 : 3);
                if (i != 5) {
                    return stream.sum();
                }
                switch (way) {
                    case 0: return stream.max().getAsInt();
                    case 1: return stream.limit(-i).sum();
                    case 2: return stream.sum() + stream.count();
                    case 3: return Arrays.stream(INTS, i, 2).sum();
                    case 4: return Arrays.stream(INTS, i, 999).sum();
                    case 5: return stream.map(null).sum();
                    default: return IntStream.range(-i, 1).map(k -> 1 / k).sum();
                }
            }
        }

        Failing kernel = new Failing();
        for (kernel.way = 0; kernel.way < 7; kernel.way++) {
            kernel.verifyFault(5);
        }
    }

    @Test
    void aPipelineIsOneLoopWithoutChecks() {
        String plan = Kernlift.explain(new Values() {
            @Override
            long value(int i) {
                return IntStream.range(0, 100).map(k -> INTS[i + k]).filter(v -> v > 0).sum() + new Random(i).nextInt();
            }
        }, Range.create(Values.SIZE));
        assertContains(plan, "Remaining checks:\n  none");
        assertEquals(List.of(), plan.lines().filter(line -> line.contains("size-arrays")).toList());
    }

    @Test
    void anOperationThatNeedsAHeapIsNamed() {
        Diagnostic refusal = OnDevice.refusal(new Values() {
            @Override
            long value(int i) {
                return IntStream.range(0, i).distinct().sum();
            }
        }, Range.create(4)).get(0);
        assertContains(refusal.cause(), "IntStream.distinct() cannot run on a device");
    }
}
