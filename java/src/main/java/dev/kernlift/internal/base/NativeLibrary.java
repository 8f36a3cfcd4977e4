package dev.kernlift.internal.base;

import dev.kernlift.Diagnostic;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Loads the native library that the jar carries, on first use.
 *
 * <p>Each class loader gets a copy of its own in a new private folder, which is deleted once the copy is loaded. Where
 * no folder will do, an identical copy on {@code java.library.path} is used.
 */
public final class NativeLibrary {
    private static final String FILE = System.mapLibraryName("kernlift");
    private static final String PLATFORM = platform(System.getProperty("os.name"), System.getProperty("os.arch"));
    private static final String RESOURCE = "/dev/kernlift/native/" + PLATFORM + "/" + FILE;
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
        String processor = architecture.replace("amd64", "x86_64").replace("arm64", "aarch64")
                .replace("aarch32", "arm");
        return ("mac".equals(os) ? "macos" : os) + "-" + processor;
    }

    private static Diagnostic load() {
        // Spelt as in the JNI names, which is not how a tool that relocates packages would look for it.
        if (!"dev_kernlift_internal_base".equals(NativeLibrary.class.getPackageName().replace('.', '_'))) {
            return failure(SetupCodes.NATIVE_LIBRARY_FAILS, "Kernlift's classes were moved to "
                    + NativeLibrary.class.getPackageName() + ", where its native library cannot find them",
                    "Leave Kernlift's packages out of the relocations that make this jar.");
        }
        if (NativeLibrary.class.getResource(RESOURCE) == null) {
            return failure(SetupCodes.UNSUPPORTED_PLATFORM, "this Kernlift jar has no native library for " + PLATFORM,
                    "Build Kernlift for this platform with scripts/build. If you repackaged the jar, keep its "
                            + "dev/kernlift/native folder.");
        }
        List<String> errors = new ArrayList<>();
        if (loadFromAny(TemporaryFolders.parents(), true, errors) || loadFromAny(libraryPath(), false, errors)) {
            return null;
        }
        return failure(SetupCodes.NATIVE_LIBRARY_FAILS, "Kernlift's native library could not be loaded",
                "Set -Djava.io.tmpdir to a folder that is writable and not mounted noexec, or put the jar's "
                        + RESOURCE.substring(1) + " on java.library.path. If the log names native access, add "
                        + "--enable-native-access=" + moduleName() + "; if it names a system library, build Kernlift "
                        + "on this system.").withLog(String.join("\n", errors));
    }

    private static Diagnostic failure(int code, String cause, String remedy) {
        return new Diagnostic(code, Diagnostic.Stage.DISCOVERY, cause + ", so kernels run in Java", remedy);
    }

    private static String moduleName() {
        Module module = NativeLibrary.class.getModule();
        return module.isNamed() ? module.getName() : "ALL-UNNAMED";
    }

    /** The folders of {@code java.library.path} that hold a library of our name. */
    private static List<String> libraryPath() {
        List<String> folders = new ArrayList<>();
        for (String folder : System.getProperty("java.library.path", "").split(File.pathSeparator)) {
            if (!folder.isEmpty() && new File(folder, FILE).isFile()) {
                folders.add(folder);
            }
        }
        return folders;
    }

    private static boolean loadFromAny(List<String> folders, boolean extract, List<String> errors) {
        for (String folder : folders) {
            try {
                if (extract) {
                    loadNewCopy(Path.of(folder));
                } else {
                    loadInstalledCopy(new File(folder, FILE));
                }
                return true;
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError | SecurityException
                    | IllegalCallerException e) {
                errors.add(folder + ": " + e);
            }
        }
        return false;
    }

    private static void loadNewCopy(Path parent) throws IOException {
        File folder = TemporaryFolders.createIn(parent).toFile();
        File copy = new File(folder, FILE);
        try {
            try (InputStream in = openResource(); OutputStream out = new FileOutputStream(copy)) {
                byte[] buffer = new byte[COPY_BYTES];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                }
            }
            System.load(copy.getAbsolutePath());
        } finally {
            // Windows keeps the file of a library that is loaded, so there each process removes those of earlier ones.
            if (!copy.delete() | !folder.delete()) {
                TemporaryFolders.removeLeftovers(parent, FILE);
            }
        }
    }

    /** Another version's library would crash the JVM. */
    private static void loadInstalledCopy(File copy) throws IOException {
        try (InputStream ours = openResource(); InputStream theirs = new FileInputStream(copy)) {
            if (!Arrays.equals(ours.readAllBytes(), theirs.readAllBytes())) {
                throw new IOException(FILE + " is not the one in this jar");
            }
        }
        System.load(copy.getAbsolutePath());
    }

    /** Not through its URL, which would keep the jar open after its class loader is closed. */
    private static InputStream openResource() throws IOException {
        InputStream in = NativeLibrary.class.getResourceAsStream(RESOURCE);
        if (in == null) {
            throw new FileNotFoundException(RESOURCE);
        }
        return in;
    }
}
