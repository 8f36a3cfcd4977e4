package llm;

import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Generates text with a language model. */
@Command(name = "llm", description = "Continues a text with a language model.", showDefaultValues = true)
public final class Main implements Callable<Integer> {
    /** The length of the prompt for random weights, here and in peer.py. */
    private static final int RANDOM_PROMPT = 8;

    @Parameters(arity = "0..1", description = "The text to continue.")
    private String prompt = "The three most important ideas in computing are";
    @Option(names = "--model", description = "A name on the Hugging Face Hub, or a folder.")
    private String model = "HuggingFaceTB/SmolLM2-135M-Instruct";
    @Option(names = "--tokens", description = "The most tokens to generate.")
    private int tokens = 128;
    @Option(names = "--chat", description = "Answers the text instead.")
    private boolean isChat;
    @Option(names = "--random", description = "Only measures the speed, with random weights of SmolLM2-135M's shape.")
    private boolean isRandom;
    @Option(names = "--cache", description = "The folder for downloads.")
    private Path cache = ModelFiles.DEFAULT_CACHE;
    @Option(names = "--hub", description = "Where to download from.")
    private String hub = ModelFiles.DEFAULT_HUB;
    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Shows this help.")
    private boolean wantsHelp;

    public static void main(String[] arguments) {
        // Without these a download that has stalled would wait for ever.
        System.getProperties().putIfAbsent("sun.net.client.defaultConnectTimeout", "30000");
        System.getProperties().putIfAbsent("sun.net.client.defaultReadTimeout", "300000");
        System.exit(run(arguments));
    }

    /** Gives the exit status. */
    static int run(String... arguments) {
        return new CommandLine(new Main()).setExpandAtFiles(false).execute(arguments);
    }

    @Override
    public Integer call() {
        try {
            if (tokens < 1) {
                throw new ModelException("--tokens must be at least 1.");
            }
            report(isRandom ? measure() : write(ModelFiles.of(model, hub, cache)));
            return 0;
        } catch (ModelException | KernliftException e) {
            System.err.println(e.getMessage());
        } catch (IOException e) {
            System.err.println("A file cannot be read or written: " + e);
        }
        return 1;
    }

    private Generator.Timing write(ModelFiles files) throws IOException {
        // The small files come first, so that a model that will not do costs no long download.
        Config config = Config.read(files.get("config.json"));
        try (Tokenizer tokenizer = new Tokenizer(files.get("tokenizer.json"));
                Safetensors tensors = new Safetensors(files.get("model.safetensors"))) {
            int[] start = tokenizer.encode(isChat ? tokenizer.asChat(prompt) : prompt);
            Tokenizer.Stream text = tokenizer.new Stream();
            try (Generator generator = new Generator(Weights.of(config, tensors), (long) start.length + tokens)) {
                if (!isChat) {
                    IntStream.of(start).forEach(token -> show(text.add(token)));
                }
                return generator.generate(start, token -> show(text.add(token)));
            } finally {
                System.out.println();
            }
        }
    }

    /** The first text builds the kernels, and the second is timed. */
    private Generator.Timing measure() {
        int[] start = IntStream.range(0, RANDOM_PROMPT).toArray();
        try (Generator generator = new Generator(Weights.random(Config.SMALL), (long) start.length + tokens)) {
            generator.generate(start, token -> { });
            return generator.generate(start, token -> { });
        }
    }

    private static void show(String text) {
        System.out.print(text);
        System.out.flush();
    }

    private static void report(Generator.Timing timing) {
        String place = Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().device();
        System.err.printf(Locale.ROOT, "The first token took %.2f s on %s%n", timing.firstSeconds(), place);
        if (timing.tokens() > 1) {
            System.err.printf(Locale.ROOT, "%d more came at %.1f tokens per second%n", timing.tokens() - 1,
                    timing.tokensPerSecond());
        }
    }
}
