package llm;

import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.util.function.IntConsumer;

/** Continues texts with the likeliest token each time. The model stays on the device until this is closed. */
final class Generator implements AutoCloseable {
    private final Config config;
    private final int context;
    private final Transformer transformer;
    private final Resident resident;
    private int latest;

    /** How long one text took. The first token includes reading the prompt, and at first building the kernels. */
    record Timing(int tokens, double firstSeconds, double laterSeconds) {
        double tokensPerSecond() {
            return (tokens - 1) / laterSeconds;
        }
    }

    /** Makes room for texts of {@code context} tokens, their prompts included. */
    Generator(Weights weights, long context) {
        config = weights.config();
        if (context > config.positions()) {
            throw new ModelException("The prompt and the new text may take " + context + " tokens, and the model has "
                    + "room for " + config.positions() + ". Shorten the prompt, or lower --tokens.");
        }
        this.context = (int) context;
        transformer = new Transformer(weights, this.context);
        resident = Resident.of(transformer);
    }

    /** Gives the listener each new token, up to one that ends the text or until the context is full. */
    Timing generate(int[] prompt, IntConsumer listener) {
        requireKnown(prompt);
        long start = System.nanoTime();
        advance(prompt, 0);
        long first = System.nanoTime();
        listener.accept(latest);
        int position = prompt.length;
        for (; position + 1 < context && !config.endTokens().contains(latest); position++) {
            advance(new int[] {latest}, position);
            listener.accept(latest);
        }
        return new Timing(position + 1 - prompt.length, (first - start) / 1e9, (System.nanoTime() - first) / 1e9);
    }

    @Override
    public void close() {
        resident.discard();
        resident.close();
    }

    /** The launches are queued without a wait, and only the new token comes back. */
    private void advance(int[] tokens, int position) {
        Parallel.batch(() -> {
            for (int index = 0; index < tokens.length; index++) {
                transformer.read(tokens[index], position + index);
            }
            latest = transformer.predict();
        });
    }

    private void requireKnown(int[] prompt) {
        if (prompt.length == 0) {
            throw new ModelException("The prompt is empty, so there is nothing to continue.");
        }
        for (int token : prompt) {
            if (token >= config.vocabulary()) {
                throw new ModelException("The tokenizer gives the token " + token + ", which the model does not have.");
            }
        }
    }
}
