package llm;

import ai.djl.training.util.DownloadUtils;
import ai.djl.util.Progress;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The files of a model: in a folder of the user's, or from the Hugging Face Hub by way of a cache. */
final class ModelFiles {
    static final String DEFAULT_HUB = System.getenv().getOrDefault("HF_ENDPOINT", "https://huggingface.co");
    static final Path DEFAULT_CACHE = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME",
            System.getProperty("user.home") + "/.cache"), "kernlift-llm");

    private final Path folder;
    /** Where the files that the folder lacks are downloaded from, or null. */
    private final URI remote;

    /** Shows a download on the standard error, which keeps it apart from the text. */
    private static final class Meter implements Progress {
        private String name;
        private long expected;
        private long done;
        private long percent = -1;

        @Override
        public void reset(String message, long bytes, String file) {
            name = file;
            expected = bytes;
        }

        @Override
        public void start(long bytes) {
            update(bytes, name);
        }

        @Override
        public void increment(long bytes) {
            update(done + bytes, name);
        }

        @Override
        public void update(long bytes, String message) {
            done = bytes;
            long now = 100 * done / Math.max(expected, 1);
            if (now != percent) {
                percent = now;
                System.err.printf("\rDownloading %s: %d%% of %,d bytes", name, percent, expected);
            }
        }

        @Override
        public void end() {
            if (percent >= 0) {
                System.err.println();
            }
            percent = -1;
        }
    }

    private ModelFiles(Path folder, URI remote) {
        this.folder = folder;
        this.remote = remote;
    }

    /** {@code model} is a folder, or else a name such as {@code HuggingFaceTB/SmolLM2-135M-Instruct}. */
    static ModelFiles of(String model, String hub, Path cache) {
        if (Files.isDirectory(Path.of(model))) {
            return new ModelFiles(Path.of(model), null);
        }
        if (!model.matches("\\w[\\w.-]*/\\w[\\w.-]*")) {
            throw new ModelException(model + " is neither a folder nor a model's name of the form owner/name.");
        }
        URI remote = URI.create(hub.replaceAll("/$", "") + "/" + model + "/resolve/main/");
        return new ModelFiles(cache.resolve(model), remote);
    }

    Path get(String name) throws IOException {
        Path file = folder.resolve(name);
        if (Files.isRegularFile(file)) {
            return file;
        }
        if (remote == null) {
            throw new ModelException(file + " is missing. A model's folder needs config.json, tokenizer.json and "
                    + "model.safetensors.");
        }
        download(remote.resolve(name), file);
        return file;
    }

    /** The file gets its name only once it is whole. */
    private static void download(URI source, Path file) throws IOException {
        Path scratch = Files.createTempDirectory(Files.createDirectories(file.getParent()), "download");
        Path partial = scratch.resolve(file.getFileName());
        // These serve if the program is interrupted.
        scratch.toFile().deleteOnExit();
        partial.toFile().deleteOnExit();
        Meter meter = new Meter();
        try {
            DownloadUtils.download(source.toURL(), partial, meter);
            if (Files.size(partial) < meter.expected) {
                throw new IOException("it ended after " + Files.size(partial) + " of " + meter.expected + " bytes");
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileNotFoundException e) {
            throw new ModelException(source + " does not exist. Check the model's name, and that it has this file.", e);
        } catch (IOException e) {
            throw new ModelException(source + " cannot be downloaded (" + e + "). Check the model's name and the "
                    + "network. If the model needs a login, download it yourself and give its folder.", e);
        } finally {
            meter.end();
            Files.deleteIfExists(partial);
            Files.delete(scratch);
        }
    }
}
