package llm;

import dev.kernlift.BFloat16;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** All that a model has learnt. A matrix has a row for each of its outputs. */
record Weights(Config config, Tensor embedding, List<Layer> layers, Tensor norm, Tensor head) {
    record Layer(Tensor attentionNorm, Tensor query, Tensor key, Tensor value, Tensor output,
            Tensor feedNorm, Tensor gate, Tensor up, Tensor down) {
    }

    static Weights of(Config config, Tensor.Source source) {
        int width = config.width();
        int queries = config.heads() * config.headSize();
        int keys = config.keyHeads() * config.headSize();
        List<Layer> layers = new ArrayList<>();
        for (int index = 0; index < config.layers(); index++) {
            String layer = "model.layers." + index;
            layers.add(new Layer(source.find(layer + ".input_layernorm.weight", width),
                    source.find(layer + ".self_attn.q_proj.weight", queries, width),
                    source.find(layer + ".self_attn.k_proj.weight", keys, width),
                    source.find(layer + ".self_attn.v_proj.weight", keys, width),
                    source.find(layer + ".self_attn.o_proj.weight", width, queries),
                    source.find(layer + ".post_attention_layernorm.weight", width),
                    source.find(layer + ".mlp.gate_proj.weight", config.innerWidth(), width),
                    source.find(layer + ".mlp.up_proj.weight", config.innerWidth(), width),
                    source.find(layer + ".mlp.down_proj.weight", width, config.innerWidth())));
        }
        Tensor embedding = source.find("model.embed_tokens.weight", config.vocabulary(), width);
        Tensor head = config.tiesEmbedding() ? embedding : source.find("lm_head.weight", config.vocabulary(), width);
        return new Weights(config, embedding, layers, source.find("model.norm.weight", width), head);
    }

    /** Weights that say nothing, but take as long as real ones. */
    static Weights random(Config config) {
        SplittableRandom random = new SplittableRandom(1);
        return of(config, (name, shape) -> {
            int count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
            ShortBuffer bits = ByteBuffer.allocateDirect(2 * count).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer();
            for (int index = 0; index < count; index++) {
                bits.put(index, BFloat16.fromFloat(shape.length == 1 ? 1 : random.nextFloat(-0.05f, 0.05f)));
            }
            return new Tensor.OfBFloat16(bits);
        });
    }
}
