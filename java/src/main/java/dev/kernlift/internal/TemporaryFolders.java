package dev.kernlift.internal;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Makes new folders that only this user can enter. */
public final class TemporaryFolders {
    private static final int NAME_ATTEMPTS = 100;

    private TemporaryFolders() {
    }

    /** Where to try, in order. The temporary folder can be full, read-only or mounted noexec. */
    public static List<String> parents() {
        List<String> parents = new ArrayList<>();
        for (String parent : new String[] {
            System.getProperty("java.io.tmpdir"), System.getenv("XDG_RUNTIME_DIR"), System.getProperty("user.home"),
            System.getProperty("user.dir"),
        }) {
            if (parent != null && !parent.isEmpty() && !parents.contains(parent)) {
                parents.add(parent);
            }
        }
        return parents;
    }

    /**
     * {@code Files.createTempDirectory} would start {@code SecureRandom}, which is too slow for a first launch. The
     * name need not be secret: making a folder fails if anything, a link included, already has its name.
     */
    public static Path createIn(Path parent) throws IOException {
        boolean posix = parent.getFileSystem().supportedFileAttributeViews().contains("posix");
        for (int attempt = 1;; attempt++) {
            Path folder = parent.resolve("kernlift-" + Long.toHexString(System.nanoTime()));
            try {
                return posix
                        ? Files.createDirectory(folder,
                                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
                        : Files.createDirectory(folder);
            } catch (FileAlreadyExistsException e) {
                if (attempt == NAME_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }
}
