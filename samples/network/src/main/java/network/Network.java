package network;

import static network.Examples.CLASSES;
import static network.Examples.PIXELS;

import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A 784-128-10 classifier with a ReLU and a softmax, trained by gradient descent on batches. */
final class Network {
    private static final int HIDDEN = 128;
    private static final float RATE = 0.5f;

    private final int batch;
    private final Layer hidden;
    private final Layer top;

    Network(int batch) {
        SplittableRandom random = new SplittableRandom(1);
        this.batch = batch;
        hidden = new Layer(batch, PIXELS, HIDDEN, random);
        top = new Layer(batch, HIDDEN, CLASSES, random);
    }

    /** Copies what each step needs to the device and back, step by step. */
    void train(Examples examples, int epochs) {
        for (int epoch = 0; epoch < epochs; epoch++) {
            for (int first = 0; first < examples.count(); first += batch) {
                forward(examples, first);
                findErrors(examples.labels(), first);
                top.backward(hidden);
                top.learn(hidden.outputs, 0, RATE);
                hidden.learn(examples.pixels(), first, RATE);
            }
        }
    }

    /** The same, with everything on the device from the first step to the last. */
    void trainAsBatch(Examples examples, int epochs) {
        Parallel.batch(() -> train(examples, epochs));
    }

    /** The share of one batch of examples whose class gets the highest score. */
    double accuracy(Examples examples) {
        forward(examples, 0);
        float[] scores = top.outputs;
        int[] labels = examples.labels();
        long right = Parallel.sumLong(batch, row -> bestClass(scores, row) == labels[row] ? 1 : 0);
        return (double) right / batch;
    }

    boolean hasWeightsOf(Network other) {
        return Arrays.equals(hidden.weights, other.hidden.weights) && Arrays.equals(top.weights, other.top.weights);
    }

    private void forward(Examples examples, int first) {
        hidden.forward(examples.pixels(), first, 0);
        top.forward(hidden.outputs, 0, Float.NEGATIVE_INFINITY);
    }

    /** The derivative of the cross-entropy by the scores: their softmax, less 1 for the right class. */
    private void findErrors(int[] labels, int first) {
        float[] scores = top.outputs;
        float[] errors = top.errors;
        Parallel.forEach(batch, CLASSES, (row, unit) -> {
            float total = 0;
            for (int other = 0; other < CLASSES; other++) {
                total += (float) Math.exp(scores[row * CLASSES + other] - scores[row * CLASSES + unit]);
            }
            errors[row * CLASSES + unit] = 1 / total - (unit == labels[first + row] ? 1 : 0);
        });
    }

    private static int bestClass(float[] scores, int row) {
        int best = 0;
        for (int unit = 1; unit < CLASSES; unit++) {
            best = scores[row * CLASSES + unit] > scores[row * CLASSES + best] ? unit : best;
        }
        return best;
    }
}
