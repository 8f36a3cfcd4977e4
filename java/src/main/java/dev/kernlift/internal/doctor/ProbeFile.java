package dev.kernlift.internal.doctor;

import dev.kernlift.internal.base.NativeLibrary;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Carries a result from a child to its parent, in their private folder. Drivers print to the standard streams. */
final class ProbeFile {
    private final Path path;

    ProbeFile(String path) {
        this.path = Path.of(path);
    }

    /** Tells the parent that the child's JVM runs Kernlift, so that what goes wrong next may be a driver's fault. */
    static ProbeFile start(String path) throws IOException {
        NativeLibrary.isLoaded();
        ProbeFile file = new ProbeFile(path);
        file.write(new Probe());
        return file;
    }

    /** Whether a child got as far as {@link #start}. */
    boolean hasStarted() {
        return Files.exists(path);
    }

    /** Replaces the file whole, since the child may be killed at any moment. */
    void write(Probe probe) throws IOException {
        Path partial = Path.of(path + ".part");
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(partial))) {
            out.writeObject(probe);
        }
        Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Ends the child without waiting for a driver's threads. */
    void writeAndHalt(Probe probe) throws IOException {
        probe.finish();
        write(probe);
        Runtime.getRuntime().halt(0);
    }

    /** An empty result if the child wrote none. */
    Probe read() throws IOException {
        if (!hasStarted()) {
            return new Probe();
        }
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(path))) {
            return (Probe) in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }
}
