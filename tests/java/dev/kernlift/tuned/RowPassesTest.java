package dev.kernlift.tuned;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a GPU, an item that goes over a long row several times is cut into kernels, and keeps Java's bits. */
class RowPassesTest {
    @TempDir
    static Path folder;

    static final class Scenes {
        private static final int ROWS = 37;
        private static final int COLUMNS = 20_011;

        /** Prints the plan, once the results have been checked. */
        public static void main(String[] args) {
            boolean readsBack = args[0].equals("reads back");
            float[] onDevice = new float[ROWS * COLUMNS];
            Random random = new Random(1);
            IntStream.range(0, onDevice.length).forEach(i -> onDevice[i] = random.nextFloat());
            float[] inJava = onDevice.clone();
            String plan = Kernlift.explain(() -> {
                if (readsBack) {
                    Parallel.forEach(ROWS, row -> smooth(onDevice, row * COLUMNS));
                } else {
                    Parallel.forEach(ROWS, row -> normalise(onDevice, row * COLUMNS));
                }
            });
            for (int row = 0; row < ROWS; row++) {
                if (readsBack) {
                    smooth(inJava, row * COLUMNS);
                } else {
                    normalise(inJava, row * COLUMNS);
                }
            }
            Attempt.Place place = Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place();
            if (place != Attempt.Place.GPU || !Arrays.equals(inJava, onDevice)) {
                throw new AssertionError("wrong on " + place + "\n" + plan);
            }
            System.out.print(plan);
        }

        private static void normalise(float[] values, int first) {
            float largest = 0;
            for (int j = 0; j < COLUMNS; j++) {
                largest = Math.max(largest, values[first + j]);
            }
            float sum = 0;
            for (int j = 0; j < COLUMNS; j++) {
                values[first + j] = (float) Math.sqrt(largest - values[first + j]);
                sum += values[first + j];
            }
            for (int j = 0; j < COLUMNS; j++) {
                values[first + j] /= sum;
            }
        }

        private static void smooth(float[] values, int first) {
            float sum = 0;
            for (int j = 1; j < COLUMNS; j++) {
                values[first + j] = (values[first + j - 1] + values[first + j]) / 2;
                sum += values[first + j];
            }
            for (int j = 0; j < COLUMNS; j++) {
                values[first + j] /= sum;
            }
        }
    }

    private static String planOf(String scene) {
        FakeDriver gpu = new FakeDriver(folder).platform("Acme").gpu("Sound").computeUnits(100);
        return new ChildJvm(folder).drivers(gpu).run(Scenes.class, scene).successfulOut();
    }

    @Test
    void aRowIsNormalisedInPlace() {
        String plan = planOf("normalises");
        assertContains(plan, "detached folds: applied", "kernel fission: applied", "unnesting: applied");
    }

    @Test
    void aLoopThatLoadsWhatItHasStoredStaysWhole() {
        assertLacks(planOf("reads back"), "detached folds: applied");
    }
}
