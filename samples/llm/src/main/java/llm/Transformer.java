package llm;

import dev.kernlift.Parallel;

/**
 * Llama's forward pass, one token at a time. Each loop is a launch, and reads the weights where they are mapped. It
 * remembers the keys and values of the tokens that it has read.
 */
final class Transformer {
    private final Weights weights;
    private final int width;
    private final int heads;
    private final int keyHeads;
    private final int headSize;
    private final int context;
    private final float epsilon;
    /** For each position, the rotation of each pair of a head's elements. */
    private final float[] cosines;
    private final float[] sines;
    /** For each layer, a row for each position. */
    private final float[][] pastKeys;
    private final float[][] pastValues;
    /** The state of the current token, to which each block adds its result. */
    private final float[] state;
    private final float[] query;
    private final float[] key;
    private final float[] value;
    private final float[] scores;
    private final float[] highestScores;
    private final float[] attended;
    private final float[] inner;
    private final float[] logits;

    /** Makes room for a text of {@code context} tokens. */
    Transformer(Weights weights, int context) {
        Config config = weights.config();
        this.weights = weights;
        this.context = context;
        width = config.width();
        heads = config.heads();
        keyHeads = config.keyHeads();
        headSize = config.headSize();
        epsilon = config.epsilon();
        int pairs = headSize / 2;
        cosines = new float[context * pairs];
        sines = new float[context * pairs];
        for (int at = 0; at < cosines.length; at++) {
            float angle = (at / pairs) * (float) Math.pow(config.ropeBase(), -(at % pairs) / (double) pairs);
            cosines[at] = (float) Math.cos(angle);
            sines[at] = (float) Math.sin(angle);
        }
        pastKeys = new float[config.layers()][context * keyHeads * headSize];
        pastValues = new float[config.layers()][context * keyHeads * headSize];
        state = new float[width];
        query = new float[heads * headSize];
        key = new float[keyHeads * headSize];
        value = new float[keyHeads * headSize];
        scores = new float[heads * context];
        highestScores = new float[heads];
        attended = new float[heads * headSize];
        inner = new float[config.innerWidth()];
        logits = new float[config.vocabulary()];
    }

    /** Takes in the token at a position. Needs: those before it have been read. */
    void read(int token, int position) {
        Tensor embedding = weights.embedding();
        Parallel.forEach(width, i -> state[i] = embedding.get(token * width + i));
        for (int index = 0; index < pastKeys.length; index++) {
            Weights.Layer layer = weights.layers().get(index);
            project(layer.attentionNorm(), layer.query(), query);
            project(layer.attentionNorm(), layer.key(), key);
            project(layer.attentionNorm(), layer.value(), value);
            rotateAndRemember(position, pastKeys[index], pastValues[index]);
            attend(position + 1, pastKeys[index], pastValues[index]);
            addProduct(layer.output(), attended);
            expand(layer.feedNorm(), layer.gate(), layer.up());
            addProduct(layer.down(), inner);
        }
    }

    /** The likeliest token to follow the last that was read. */
    int predict() {
        project(weights.norm(), weights.head(), logits);
        // The token rides in the low half, inverted so that the first of equals wins.
        return ~(int) Parallel.maxLong(logits.length, token -> rankOf(logits[token]) << 32 | ~token & 0xFFFF_FFFFL);
    }

    /** An integer that is ordered as the float is. */
    private static long rankOf(float logit) {
        int bits = Float.floatToRawIntBits(logit);
        return bits < 0 ? -(bits & Integer.MAX_VALUE) : bits;
    }

    /** Multiplies the normalised state by a matrix. Each row finds the state's size itself, which spares a launch. */
    private void project(Tensor norm, Tensor matrix, float[] result) {
        Parallel.forEach(result.length, row -> {
            float squares = 0;
            float sum = 0;
            for (int k = 0; k < width; k++) {
                squares += state[k] * state[k];
                sum += matrix.get(row * width + k) * (norm.get(k) * state[k]);
            }
            result[row] = sum / rootMean(squares);
        });
    }

    /** Turns the query and the key by angles that tell the position. */
    private void rotateAndRemember(int position, float[] keys, float[] values) {
        int pairs = headSize / 2;
        Parallel.forEach(heads, pairs, (head, pair) -> {
            float cosine = cosines[position * pairs + pair];
            float sine = sines[position * pairs + pair];
            int first = head * headSize + pair;
            int second = first + pairs;
            float x = query[first];
            float y = query[second];
            query[first] = x * cosine - y * sine;
            query[second] = y * cosine + x * sine;
            if (head < keyHeads) {
                int row = position * key.length;
                keys[row + first] = key[first] * cosine - key[second] * sine;
                keys[row + second] = key[second] * cosine + key[first] * sine;
                values[row + first] = value[first];
                values[row + second] = value[second];
            }
        });
    }

    /** Gives each head the mean of the values so far, weighted by the softmax of how well their keys match. */
    private void attend(int length, float[] keys, float[] values) {
        int sharing = heads / keyHeads;
        float scale = (float) (1 / Math.sqrt(headSize));
        Parallel.forEach(heads, length, (head, past) -> {
            float sum = 0;
            for (int k = 0; k < headSize; k++) {
                sum += query[head * headSize + k] * keys[past * key.length + head / sharing * headSize + k];
            }
            scores[head * context + past] = sum * scale;
        });
        Parallel.forEach(heads, head -> {
            float highest = Float.NEGATIVE_INFINITY;
            for (int past = 0; past < length; past++) {
                highest = Math.max(highest, scores[head * context + past]);
            }
            highestScores[head] = highest;
        });
        Parallel.forEach(heads, headSize, (head, k) -> {
            float total = 0;
            float sum = 0;
            for (int past = 0; past < length; past++) {
                float weight = (float) Math.exp(scores[head * context + past] - highestScores[head]);
                total += weight;
                sum += weight * values[past * value.length + head / sharing * headSize + k];
            }
            attended[head * headSize + k] = sum / total;
        });
    }

    /** The first half of the feed-forward block: one projection of the state, gated by another. */
    private void expand(Tensor norm, Tensor gate, Tensor up) {
        Parallel.forEach(inner.length, row -> {
            float squares = 0;
            float gateSum = 0;
            float upSum = 0;
            for (int k = 0; k < width; k++) {
                float input = norm.get(k) * state[k];
                squares += state[k] * state[k];
                gateSum += gate.get(row * width + k) * input;
                upSum += up.get(row * width + k) * input;
            }
            float opening = gateSum / rootMean(squares);
            inner[row] = opening / (1 + (float) Math.exp(-opening)) * (upSum / rootMean(squares));
        });
    }

    private void addProduct(Tensor matrix, float[] vector) {
        Parallel.forEach(width, row -> {
            float sum = 0;
            for (int k = 0; k < vector.length; k++) {
                sum += matrix.get(row * vector.length + k) * vector[k];
            }
            state[row] += sum;
        });
    }

    private float rootMean(float squares) {
        return (float) Math.sqrt(squares / width + epsilon);
    }
}
