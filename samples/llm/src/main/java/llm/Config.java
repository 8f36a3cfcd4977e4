package llm;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The sizes of a model of the Llama architecture. */
record Config(int vocabulary, int width, int innerWidth, int layers, int heads, int keyHeads, int headSize,
        int positions, float epsilon, double ropeBase, boolean tiesEmbedding, Set<Integer> endTokens) {
    /** SmolLM2-135M's, with no token that ends the text. */
    static final Config SMALL = new Config(49152, 576, 1536, 30, 9, 3, 64, 8192, 1e-5f, 100_000, true, Set.of());

    /** Reads a {@code config.json}. */
    static Config read(Path file) throws IOException {
        try {
            String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
            return of(file, JsonParser.parseString(text).getAsJsonObject());
        } catch (JsonParseException | IllegalStateException | NumberFormatException | UnsupportedOperationException e) {
            throw ModelException.damaged(file, "it is not the JSON of a model's configuration");
        }
    }

    private static Config of(Path file, JsonObject json) {
        JsonObject rope = has(json, "rope_parameters") ? json.get("rope_parameters").getAsJsonObject() : json;
        requireSetting(file, json, "model_type", "llama");
        requireSetting(file, json, "hidden_act", "silu");
        requireSetting(file, json, "attention_bias", "false");
        requireSetting(file, json, "mlp_bias", "false");
        requireSetting(file, json, "rope_scaling", "null");
        requireSetting(file, rope, "rope_type", "default");
        int width = size(file, json, "hidden_size");
        int heads = size(file, json, "num_attention_heads");
        int keyHeads = has(json, "num_key_value_heads") ? size(file, json, "num_key_value_heads") : heads;
        int headSize = has(json, "head_dim") ? size(file, json, "head_dim") : width / heads;
        if (heads % keyHeads != 0 || headSize % 2 != 0 || headSize == 0) {
            throw ModelException.damaged(file, "the numbers and sizes of its heads do not fit together");
        }
        JsonElement ends = json.get("eos_token_id");
        List<JsonElement> endTokens = !has(json, "eos_token_id") ? List.of()
                : ends.isJsonArray() ? ends.getAsJsonArray().asList() : List.of(ends);
        return new Config(size(file, json, "vocab_size"), width, size(file, json, "intermediate_size"),
                size(file, json, "num_hidden_layers"), heads, keyHeads, headSize,
                size(file, json, "max_position_embeddings"),
                has(json, "rms_norm_eps") ? json.get("rms_norm_eps").getAsFloat() : 1e-6f,
                has(rope, "rope_theta") ? rope.get("rope_theta").getAsDouble() : 10_000,
                has(json, "tie_word_embeddings") && json.get("tie_word_embeddings").getAsBoolean(),
                endTokens.stream().map(JsonElement::getAsInt).collect(Collectors.toSet()));
    }

    private static boolean has(JsonObject json, String key) {
        return json.has(key) && !json.get(key).isJsonNull();
    }

    private static int size(Path file, JsonObject json, String key) {
        if (!has(json, key) || json.get(key).getAsInt() <= 0) {
            throw ModelException.damaged(file, "it gives no positive " + key);
        }
        return json.get(key).getAsInt();
    }

    private static void requireSetting(Path file, JsonObject json, String key, String supported) {
        if (has(json, key) && !supported.equals(json.get(key).toString().replace("\"", ""))) {
            throw new ModelException(file + " has the " + key + " " + json.get(key) + ", and this sample needs "
                    + supported + ". It runs plain Llama models, such as those of the SmolLM2 family.");
        }
    }
}
