package network;

import dev.kernlift.Parallel;
import java.util.SplittableRandom;

/** A fully connected layer, with room for one batch. Every matrix is stored row by row. */
final class Layer {
    /** A gradient is summed over this many parts of the batch at once, since one part would not fill a GPU. */
    static final int PARTS = 16;

    /** A row for each example. */
    final float[] outputs;
    /** The derivative of the loss by each output, before its activation. */
    final float[] errors;
    /** A row for each input, then one of biases. */
    final float[] weights;
    private final float[] gradients;
    private final int batch;
    private final int in;
    private final int out;

    Layer(int batch, int in, int out, SplittableRandom random) {
        this.batch = batch;
        this.in = in;
        this.out = out;
        outputs = new float[batch * out];
        errors = new float[batch * out];
        weights = Examples.noise((in + 1) * out, random);
        gradients = new float[PARTS * weights.length];
        for (int i = 0; i < weights.length; i++) {
            weights[i] *= (float) Math.sqrt(3.0 / in);
        }
    }

    /** Computes the outputs for the rows of {@code inputs} from {@code first} on. A floor of 0 makes it a ReLU. */
    void forward(float[] inputs, int first, float floor) {
        Parallel.forEach(batch, out, (row, unit) -> {
            float sum = 0;
            for (int k = 0; k < in; k++) {
                sum += inputs[(first + row) * in + k] * weights[k * out + unit];
            }
            outputs[row * out + unit] = Math.max(floor, sum + weights[in * out + unit]);
        });
    }

    /** Passes the errors back to the ReLU layer below. */
    void backward(Layer below) {
        Parallel.forEach(batch, in, (row, k) -> {
            float sum = 0;
            for (int unit = 0; unit < out; unit++) {
                sum += errors[row * out + unit] * weights[k * out + unit];
            }
            below.errors[row * in + k] = below.outputs[row * in + k] > 0 ? sum : 0;
        });
    }

    /** Takes one step of gradient descent. */
    void learn(float[] inputs, int first, float rate) {
        int rows = batch / PARTS;
        Parallel.forEach(PARTS, in, out, (part, k, unit) -> {
            float sum = 0;
            for (int row = 0; row < rows; row++) {
                sum += inputs[(first + part * rows + row) * in + k] * errors[(part * rows + row) * out + unit];
            }
            gradients[part * weights.length + k * out + unit] = sum;
        });
        Parallel.forEach(PARTS, out, (part, unit) -> {
            float sum = 0;
            for (int row = 0; row < rows; row++) {
                sum += errors[(part * rows + row) * out + unit];
            }
            gradients[part * weights.length + in * out + unit] = sum;
        });
        Parallel.forEach(weights.length, i -> {
            float sum = 0;
            for (int part = 0; part < PARTS; part++) {
                sum += gradients[part * weights.length + i];
            }
            weights[i] -= rate * sum / batch;
        });
    }
}
