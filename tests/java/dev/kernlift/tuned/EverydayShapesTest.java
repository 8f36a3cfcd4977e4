package dev.kernlift.tuned;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sieved launches, grouped checks and conversions that cannot saturate keep Java's results and exceptions. */
class EverydayShapesTest {
    private static final int WIDTH = 203;
    private static final int HEIGHT = 77;

    /** Each pass relaxes the cells of one colour. */
    static final class Relaxation extends Kernel {
        final float[] from;
        final float[] to;
        final boolean isFlat;

        Relaxation(boolean inPlace, boolean isFlat) {
            Random random = new Random(1);
            from = new float[WIDTH * HEIGHT];
            for (int i = 0; i < from.length; i++) {
                from[i] = random.nextFloat();
            }
            to = inPlace ? from : from.clone();
            this.isFlat = isFlat;
        }

        void relax(int x, int y, int pass) {
            if (x > 0 && y > 0 && x < WIDTH - 1 && y < HEIGHT - 1 && (x + y + pass) % 2 == 0) {
                int at = y * WIDTH + x;
                to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - WIDTH] + from[at + WIDTH]);
            }
        }

        @Override
        public void run() {
            relax(isFlat ? getGlobalId() % WIDTH : getGlobalId(0), isFlat ? getGlobalId() / WIDTH : getGlobalId(1),
                    getPassId());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void colouredCellsAreRelaxed(boolean isFlat) {
        Range range = isFlat ? Range.create(WIDTH * HEIGHT) : Range.create2D(WIDTH, HEIGHT);
        for (boolean inPlace : new boolean[] {false, true}) {
            Relaxation expected = new Relaxation(inPlace, isFlat);
            for (int step = 0; step < 3 * WIDTH * HEIGHT; step++) {
                expected.relax(step % WIDTH, step / WIDTH % HEIGHT, step / WIDTH / HEIGHT);
            }
            Relaxation actual = OnDevice.execute(new Relaxation(inPlace, isFlat), range, 3);
            assertArrayEquals(expected.to, actual.to);
            String text = Kernlift.explain(actual, range);
            assertTrue(text.contains(inPlace ? "sieving: applied" : "sieving: "), text);
        }
    }

    /** One step of a sum by a tree, for the steps that a host loop sets. */
    @Test
    void aPeriodMayChangeFromLaunchToLaunch() {
        class Step extends Kernel {
            final int[] values = new Random(2).ints(50_001).toArray();
            int width;

            @Override
            public void run() {
                int i = getGlobalId();
                if (i % (2 * width) == 0 && i + width < values.length) {
                    values[i] += values[i + width];
                }
            }
        }
        Step step = new Step();
        int sum = Arrays.stream(step.values).sum();
        for (step.width = 1; step.width < step.values.length; step.width *= 2) {
            OnDevice.execute(step, step.values.length);
        }
        assertEquals(sum, step.values[0]);
    }

    /** Each item follows two records, and stores between them. */
    static final class Records extends Kernel {
        final int[] starts = new int[2 * WIDTH];
        final int[] fields = new Random(3).ints(64, 0, 40).toArray();
        final int[] weights = new Random(4).ints(40).toArray();
        final int[] out = new int[WIDTH];

        void follow(int item) {
            int first = starts[2 * item];
            int second = starts[2 * item + 1];
            out[item] = weights[fields[first + 1]] + fields[first] * fields[first + 2];
            out[item] += weights[fields[second]] - weights[fields[second + 3]];
        }

        @Override
        public void run() {
            follow(getGlobalId());
        }
    }

    @Test
    void theFirstOfSeveralFailingIndicesIsReported() {
        int[][] victims = {{-1, 0}, {62, 0}, {Integer.MAX_VALUE, -1}, {8, 99}, {0, 61}, {0, 9}, {0, 6}};
        for (int[] victim : victims) {
            Records expected = new Records();
            Records actual = new Records();
            for (Records records : new Records[] {expected, actual}) {
                records.fields[9] = 40;
                System.arraycopy(victim, 0, records.starts, 2 * 17, 2);
            }
            Exception inJava = assertThrows(ArrayIndexOutOfBoundsException.class, () -> expected.follow(17));
            assertEquals(inJava.toString(), OnDevice.fault(actual, Range.create(WIDTH)).toString());
            assertEquals(expected.out[17], actual.out[17]);
        }
    }

    @Test
    void mixturesOfSmallIntegersConvertAsInJava() {
        OnDevice.assertSameAsJava(() -> new Kernel() {
            final byte[] colours = new byte[3 * WIDTH * HEIGHT];
            final short[] samples = new short[2 * WIDTH * HEIGHT];
            final byte[] grey = new byte[WIDTH * HEIGHT];
            final int[] loud = new int[WIDTH * HEIGHT];
            final int[] ratios = new int[WIDTH * HEIGHT];

            {
                new Random(5).nextBytes(colours);
                for (int i = 0; i < samples.length; i++) {
                    samples[i] = (short) (i * i);
                }
            }

            @Override
            public void run() {
                int i = getGlobalId();
                grey[i] = (byte) (0.3f * (colours[3 * i] & 255) - 0.6f * colours[3 * i + 1] + colours[3 * i + 2] / 9f);
                loud[i] = (int) (samples[2 * i] * 70_000f) ^ (int) (samples[2 * i + 1] * 30_000f);
                ratios[i] = (int) ((colours[3 * i] & 3) / (float) (colours[3 * i + 1] & 3));
            }
        }, Range.create(WIDTH * HEIGHT));
    }
}
