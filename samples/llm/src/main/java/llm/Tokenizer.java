package llm;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Turns text into a model's tokens, and back. */
final class Tokenizer implements AutoCloseable {
    private static final String START_OF_TURN = "<|im_start|>";

    static {
        // By default the library reports its use to Amazon, and on a machine with a GPU downloads a CUDA build.
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");
        System.setProperty("RUST_FLAVOR", "cpu");
    }

    private final HuggingFaceTokenizer tokenizer;

    /** The text of tokens that arrive one by one. */
    final class Stream {
        private final List<Long> tokens = new ArrayList<>();
        private int given;

        /** The text that a token adds. A character may take several tokens, and then comes with the last. */
        String add(int token) {
            tokens.add((long) token);
            String text = tokenizer.decode(tokens.stream().mapToLong(Long::longValue).toArray(), true);
            if (text.endsWith("\uFFFD") || text.length() < given) {
                return "";
            }
            String added = text.substring(given);
            given = text.length();
            return added;
        }
    }

    /** Reads a {@code tokenizer.json}. */
    Tokenizer(Path file) throws IOException {
        try (InputStream json = Files.newInputStream(file)) {
            tokenizer = HuggingFaceTokenizer.newInstance(json, Map.of("truncation", "false", "padding", "false"));
        } catch (RuntimeException e) {
            if (e.getClass() != RuntimeException.class) {
                throw new ModelException("The tokenizer's native library cannot be loaded: " + e.getMessage(), e);
            }
            throw ModelException.damaged(file, e.getMessage());
        }
    }

    int[] encode(String text) {
        return Arrays.stream(tokenizer.encode(text).getIds()).mapToInt(Math::toIntExact).toArray();
    }

    /** A user's message in ChatML, the form that SmolLM2 has learnt to answer. */
    String asChat(String message) {
        if (tokenizer.encode(START_OF_TURN, false, false).getIds().length != 1) {
            throw new ModelException("This model does not know ChatML, so leave out --chat.");
        }
        return START_OF_TURN + "user\n" + message + "<|im_end|>\n" + START_OF_TURN + "assistant\n";
    }

    @Override
    public void close() {
        tokenizer.close();
    }
}
