package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Generators with a seed give Java's sequence, and those without one give each work item numbers of its own. */
class RandomTest {
    @Test
    void aSeedGivesJavasSequenceAndABadBoundItsException() {
        class Seeded extends Values {
            private int badItem = -1;

            @Override
            long value(int i) {
                Random random = new Random(i * 7919L);
                byte[] bytes = new byte[7];
                random.nextBytes(bytes);
                long hash = mix(Arrays.hashCode(bytes), random.nextInt(i == badItem ? 0 : (1 << 30) + 1));
                hash = mix(mix(hash, random.nextLong()), random.nextFloat());
                for (int k = 0; k < 9; k++) {
                    hash = mix(hash, Double.doubleToLongBits(random.nextGaussian() + random.nextDouble()));
                }
                random.setSeed(hash);
                return mix(mix(hash, random.nextInt(-5, 64)), random.nextBoolean() ? 1 : 0);
            }
        }

        Seeded kernel = new Seeded();
        kernel.verify();
        kernel.badItem = 31;
        assertEquals(IllegalArgumentException.class, kernel.verifyFault(31).getClass());
    }

    @Test
    void anArrayOfGeneratorsMovesOnAsInJava() {
        Random[] generators = IntStream.range(0, 100).mapToObj(Random::new).toArray(Random[]::new);
        int[] drawn = new int[generators.length];
        OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                drawn[getGlobalId()] = generators[getGlobalId()].nextInt();
            }
        }, drawn.length);
        for (int i = 0; i < drawn.length; i++) {
            assertArrayEquals(new Random(i).ints(2).toArray(), new int[] {drawn[i], generators[i].nextInt()});
        }
    }

    private static void draw(double[] out, int start) {
        Parallel.forEach(64, 64, (y, x) -> {
            int at = start + (y * 64 + x) * 6;
            out[at] = Math.random();
            out[at + 1] = StrictMath.random();
            out[at + 2] = ThreadLocalRandom.current().nextDouble(2, 3) - 2;
            out[at + 3] = new Random().nextDouble();
            out[at + 4] = new SplittableRandom().nextDouble();
            // The logistic function of a scaled normal deviate is uniform to within a hundredth.
            out[at + 5] = 1 / (1 + Math.exp(-1.702 * ThreadLocalRandom.current().nextGaussian()));
        });
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    /** Nothing can seed these, so each bound is over seven standard deviations wide. */
    @Test
    void numbersWithoutASeedAreUniformAndNeverRepeat() {
        int each = 64 * 64 * 6;
        double[] out = new double[4 * each];
        draw(out, 0);
        draw(out, each);
        Parallel.batch(() -> {
            draw(out, 2 * each);
            draw(out, 3 * each);
        });
        assertTrue(Arrays.stream(out).distinct().count() >= out.length - 1);
        assertTrue(Arrays.stream(out).allMatch(value -> value >= 0 && value < 1));
        for (int source = 0; source < 6; source++) {
            double sum = 0;
            double squares = 0;
            double neighbours = 0;
            for (int at = source; at < out.length; at += 6) {
                sum += out[at];
                squares += (out[at] - 0.5) * (out[at] - 0.5);
                neighbours += (out[at] - 0.5) * (out[(at + 6) % out.length] - 0.5);
            }
            int count = out.length / 6;
            assertEquals(0.5, sum / count, 0.02);
            assertEquals(1.0 / 12, squares / count, 0.008);
            assertEquals(0, neighbours / count, 0.006);
        }
    }

    @Test
    void eachPassDrawsAfresh() {
        long[] out = new long[3 * 64];
        OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                out[getPassId() * 64 + getGlobalId()] = ThreadLocalRandom.current().nextLong();
            }
        }, Range.create(64), 3);
        assertEquals(out.length, Arrays.stream(out).distinct().count());
    }

    @Test
    void aGeneratorThatAllItemsShareIsReported() {
        Diagnostic refusal = OnDevice.refusal(new Values() {
            private final Random dice = new Random(1);

            @Override
            long value(int i) {
                return dice.nextInt(6);
            }
        }, Range.create(8)).get(0);
        assertEquals(125, refusal.code());
        assertContains(refusal.cause(), "all work items share the generator dice");
        assertEquals("value", refusal.path().get(0).getMethodName());

        Values racing = OnDevice.execute(new Values() {
            private final SplittableRandom dice = new SplittableRandom(1);

            @Override
            long value(int i) {
                return dice.nextInt();
            }
        }, 8);
        Diagnostic warning = Kernlift.lastExecution(racing).orElseThrow().diagnostics().get(0);
        assertEquals(120, warning.code());
        assertContains(warning.cause(), "dice.seed");
    }
}
