package dev.kernlift.internal.base;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Makes new folders that only this user can enter. */
public final class TemporaryFolders {
    private static final int NAME_ATTEMPTS = 100;
    private static final String PREFIX = "kernlift-";
    /** Far longer than another process takes between writing a library and loading it. */
    private static final long LEFTOVER_MILLIS = 10 * 60 * 1000;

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
            Path folder = parent.resolve(PREFIX + Long.toHexString(System.nanoTime()));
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

    /** Removes the old folders of ours that hold nothing but a file of this name, unless that file is in use. */
    static void removeLeftovers(Path parent, String fileName) {
        String[] names = parent.toFile().list();
        for (String name : names == null ? new String[0] : names) {
            File folder = new File(parent.toFile(), name);
            if (name.startsWith(PREFIX) && name.substring(PREFIX.length()).matches("[0-9a-f]+")
                    && Files.isDirectory(folder.toPath(), LinkOption.NOFOLLOW_LINKS)
                    && System.currentTimeMillis() - folder.lastModified() > LEFTOVER_MILLIS
                    && Arrays.equals(folder.list(), new String[] {fileName}) && new File(folder, fileName).delete()) {
                folder.delete();
            }
        }
    }
}
