package dev.kernlift.internal.doctor;

import dev.kernlift.internal.base.TemporaryFolders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A private folder for one child's files. Closing it ends the child and deletes the folder, as does an exit. */
final class Scratch implements AutoCloseable {
    private final Path folder = create();
    private volatile Process child;

    Scratch() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    String file(String name) {
        return folder.resolve(name).toAbsolutePath().toString();
    }

    Process start(ProcessBuilder builder) throws IOException {
        child = builder.start();
        child.getOutputStream().close();
        return child;
    }

    @Override
    public synchronized void close() {
        if (child != null && child.isAlive()) {
            child.descendants().forEach(ProcessHandle::destroyForcibly);
            child.destroyForcibly();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (IOException | UncheckedIOException e) {
            // It is gone already, or a child that cannot be killed is still changing it.
            folder.toFile().delete();
        }
    }

    private static Path create() throws IOException {
        IOException failure = null;
        for (String parent : TemporaryFolders.parents()) {
            try {
                return TemporaryFolders.createIn(Path.of(parent));
            } catch (IOException e) {
                failure = failure == null ? e : failure;
            }
        }
        throw failure;
    }
}
