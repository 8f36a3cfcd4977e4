package dev.kernlift.tuned;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An item that computes several layers in turn is cut into kernels, and keeps Java's results and exceptions. */
class LayersTest {
    private static final int SAMPLES = 203;
    private static final int WIDTH = 131;

    private final float[][] inputs = matrix(SAMPLES, WIDTH);
    private final float[][] first = matrix(WIDTH + 1, WIDTH);
    private final float[][] second = matrix(WIDTH + 2, WIDTH + 1);
    private final float[][] third = matrix(10, WIDTH + 2);
    private final float[] hidden = new float[SAMPLES * WIDTH];
    private final float[] outputs = new float[SAMPLES * WIDTH];

    private static float[][] matrix(int rows, int columns) {
        Random random = new Random(rows);
        float[][] matrix = new float[rows][columns];
        for (float[] row : matrix) {
            for (int column = 0; column < columns; column++) {
                row[column] = random.nextFloat() - 0.5f;
            }
        }
        return matrix;
    }

    private static float[] layer(float[] input, float[][] weights) {
        float[] output = new float[weights.length];
        for (int j = 0; j < output.length; j++) {
            float sum = 0;
            for (int k = 0; k < input.length; k++) {
                sum += weights[j][k] * input[k];
            }
            output[j] = Math.max(sum, 0);
        }
        return output;
    }

    private int classOf(int sample) {
        float[] scores = layer(layer(layer(inputs[sample], first), second), third);
        int best = 0;
        for (int other = 1; other < scores.length; other++) {
            best = scores[other] > scores[best] ? other : best;
        }
        return best;
    }

    private void twoLayers(int sample) {
        for (int j = 0; j < WIDTH; j++) {
            float sum = 0;
            for (int k = 0; k < WIDTH; k++) {
                sum += inputs[sample][k] * first[j][k];
            }
            hidden[sample * WIDTH + j] = sum;
        }
        for (int j = 0; j < WIDTH; j++) {
            float sum = 0;
            for (int k = 0; k < WIDTH; k++) {
                sum += hidden[sample * WIDTH + k] * second[j][k];
            }
            outputs[sample * WIDTH + j] = sum;
        }
    }

    private static void runInParts(Runnable launches) {
        assertContains(Kernlift.explain(launches), "kernel fission: applied");
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @Test
    void layersInTheItemsOwnArrays() {
        int[] classes = new int[SAMPLES];
        runInParts(() -> Parallel.forEach(SAMPLES, sample -> classes[sample] = classOf(sample)));
        assertArrayEquals(IntStream.range(0, SAMPLES).map(this::classOf).toArray(), classes);
    }

    @Test
    void layersInSharedArraysBehindAGuard() {
        IntConsumer body = sample -> {
            if (sample < SAMPLES - 3) {
                twoLayers(sample);
            }
        };
        runInParts(() -> Parallel.forEach(SAMPLES + 5, body));
        float[][] onDevice = {hidden.clone(), outputs.clone()};
        Arrays.fill(hidden, 0);
        Arrays.fill(outputs, 0);
        IntStream.range(0, SAMPLES + 5).forEach(body);
        assertArrayEquals(new float[][] {hidden, outputs}, onDevice);
    }

    @Test
    void theLastPartMayThrow() {
        int[] counts = new int[SAMPLES];
        int[] table = new int[10];
        int[] shifts = new int[SAMPLES];
        IntConsumer body = sample -> counts[sample] = table[classOf(sample) + shifts[sample]] + 1;
        runInParts(() -> Parallel.forEach(SAMPLES, body));
        shifts[77] = 100;
        var thrown = assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.forEach(SAMPLES, body));
        assertEquals("Index " + (classOf(77) + 100) + " out of bounds for length 10", thrown.getMessage());
    }

    @Test
    void noPartRunsBehindALaunchThatThrew() {
        int[] index = new int[1];
        Runnable steps = () -> Parallel.batch(() -> {
            Parallel.forEach(1, i -> hidden[index[i] + i] += 0);
            Parallel.forEach(SAMPLES, this::twoLayers);
        });
        runInParts(steps);
        Arrays.fill(hidden, 0);
        Arrays.fill(outputs, 0);
        index[0] = -1;
        assertThrows(ArrayIndexOutOfBoundsException.class, steps::run);
        assertArrayEquals(new float[2][SAMPLES * WIDTH], new float[][] {hidden, outputs});
    }
}
