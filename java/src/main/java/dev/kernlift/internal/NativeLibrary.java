package dev.kernlift.internal;

import dev.kernlift.Diagnostic;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Loads the native library that the jar carries, on first use.
 *
 * <p>Each class loader gets a copy of its own in a new private folder, which is deleted once the copy is loaded.
 */
public final class NativeLibrary {
    private static final String FILE = System.mapLibraryName("kernlift");
    private static final int COPY_BYTES = 1 << 18;
    private static final Diagnostic FAILURE = load();

    private NativeLibrary() {
    }

    /** Whether native methods can be called. If not, kernels run in Java. */
    public static boolean isLoaded() {
        return FAILURE == null;
    }

    /** Why the library is not loaded. */
    public static Optional<Diagnostic> failure() {
        return Optional.ofNullable(FAILURE);
    }

    /** The library's folder in the jar, such as {@code linux-x86_64}. */
    static String platform(String osName, String architecture) {
        String os = osName.toLowerCase(Locale.ROOT).split(" ")[0];
        String processor = architecture.replace("amd64", "x86_64").replace("arm64", "aarch64");
        return ("mac".equals(os) ? "macos" : os) + "-" + processor;
    }

    private static Diagnostic load() {
        String platform = platform(System.getProperty("os.name"), System.getProperty("os.arch"));
        URL resource = NativeLibrary.class.getResource("/dev/kernlift/native/" + platform + "/" + FILE);
        if (resource == null) {
            return new Diagnostic(SetupCodes.UNSUPPORTED_PLATFORM, Diagnostic.Stage.DISCOVERY,
                    "this Kernlift jar has no native library for " + platform + ", so kernels run in Java",
                    "Build Kernlift on this platform with scripts/build. If you repackaged the jar, keep its "
                            + "dev/kernlift/native folder.");
        }
        List<String> errors = new ArrayList<>();
        for (String parent : TemporaryFolders.parents()) {
            try {
                loadCopy(resource, Path.of(parent));
                return null;
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError | SecurityException
                    | IllegalCallerException e) {
                errors.add(parent + ": " + e);
            }
        }
        return new Diagnostic(SetupCodes.NATIVE_LIBRARY_FAILS, Diagnostic.Stage.DISCOVERY,
                "Kernlift's native library could not be loaded, so kernels run in Java",
                "Set -Djava.io.tmpdir to a folder that is writable and not mounted noexec. If the log names native "
                        + "access, add --enable-native-access=ALL-UNNAMED; if it names a system library, build "
                        + "Kernlift on this system.").withLog(String.join("\n", errors));
    }

    private static void loadCopy(URL resource, Path parent) throws IOException {
        File folder = TemporaryFolders.createIn(parent).toFile();
        File copy = new File(folder, FILE);
        try {
            try (InputStream in = resource.openStream(); OutputStream out = new FileOutputStream(copy)) {
                byte[] buffer = new byte[COPY_BYTES];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                }
            }
            System.load(copy.getAbsolutePath());
        } finally {
            if (!copy.delete() | !folder.delete()) {
                folder.deleteOnExit();
                copy.deleteOnExit();
            }
        }
    }
}
