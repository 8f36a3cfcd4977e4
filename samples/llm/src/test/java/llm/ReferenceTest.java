package llm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import dev.kernlift.Kernlift;
import dev.kernlift.Statistics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Holds the sample's greedy tokens against those of transformers, which reference.py has written down. */
class ReferenceTest {
    static final Path RESOURCES = Path.of("src/test/resources");

    private record Reference(String prompt, int[] start, int most, List<Integer> tokens, String text) {
    }

    @Test
    void aTinyModel() throws IOException {
        assertAsReference(RESOURCES.resolve("tiny").toString(), "tiny.json");
    }

    @Test
    @EnabledIfSystemProperty(named = "llm.download", matches = "true")
    void smolLm2() throws IOException {
        assertAsReference("HuggingFaceTB/SmolLM2-135M-Instruct", "smollm2.json");
    }

    private static void assertAsReference(String model, String references) throws IOException {
        ModelFiles files = ModelFiles.of(model, ModelFiles.DEFAULT_HUB, ModelFiles.DEFAULT_CACHE);
        try (Tokenizer tokenizer = new Tokenizer(files.get("tokenizer.json"));
                Safetensors tensors = new Safetensors(files.get("model.safetensors"))) {
            Weights weights = Weights.of(Config.read(files.get("config.json")), tensors);
            String json = Files.readString(RESOURCES.resolve(references));
            for (Reference reference : new Gson().fromJson(json, Reference[].class)) {
                assertArrayEquals(reference.start, tokenizer.encode(reference.prompt));
                assertEquals(reference.tokens, generate(weights, reference));
                Tokenizer.Stream text = tokenizer.new Stream();
                assertEquals(reference.text.replaceAll("\uFFFD+$", ""),
                        IntStream.concat(IntStream.of(reference.start), reference.tokens.stream().mapToInt(id -> id))
                                .mapToObj(text::add).collect(Collectors.joining()));
            }
        }
    }

    /** After the first token, each must cost few waits and next to no copying. */
    private static List<Integer> generate(Weights weights, Reference reference) {
        List<Integer> tokens = new ArrayList<>();
        List<Statistics> totals = new ArrayList<>();
        try (Generator generator = new Generator(weights, reference.start.length + reference.most)) {
            generator.generate(reference.start, token -> {
                tokens.add(token);
                totals.add(Kernlift.statistics());
            });
        }
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        Statistics before = totals.get(totals.size() - 2);
        Statistics after = totals.get(totals.size() - 1);
        long bytes = after.bytesToDevice() + after.bytesFromDevice()
                - before.bytesToDevice() - before.bytesFromDevice();
        assertTrue(after.waits() - before.waits() <= 3 && bytes < 4096, before + ", then " + after);
        return tokens;
    }
}
