package dev.kernlift.internal.check;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.check.CheckCodes.Severity;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The class files in some folders and jars, and those in jars within the folders. */
public final class Inventory implements Closeable {
    private final List<FoundClass> classes = new ArrayList<>();
    private final List<Diagnostic> problems = new ArrayList<>();
    private final Set<Path> roots = new LinkedHashSet<>();
    private final List<ZipFile> jars = new ArrayList<>();
    private final NestedJars nestedJars = new NestedJars();

    /** Adds a folder, a class file, or a jar of any name. What cannot be read becomes a problem. */
    public void add(Path path) {
        if (!Files.isDirectory(path)) {
            addFile(path);
            return;
        }
        List<Path> files = new ArrayList<>();
        try {
            Files.walkFileTree(path, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new Collector(files));
        } catch (IOException e) {
            addUnreadable(path.toString(), e);
        }
        Collections.sort(files);
        files.forEach(this::addFile);
    }

    public boolean isEmpty() {
        return classes.isEmpty() && problems.stream().allMatch(problem -> Severity.of(problem) == Severity.NOTE);
    }

    /** The folders that hold the packages of the loose class files, where the classes that they use may be. */
    public List<Path> roots() {
        return List.copyOf(roots);
    }

    List<FoundClass> classes() {
        return classes;
    }

    NestedJars nestedJars() {
        return nestedJars;
    }

    List<Diagnostic> problems() {
        return problems;
    }

    @Override
    public void close() throws IOException {
        for (ZipFile jar : jars) {
            jar.close();
        }
    }

    private void addFile(Path file) {
        try {
            if (hasEnding(file.toString(), ".class")) {
                FoundClass found = new FoundClass(file.toAbsolutePath().normalize().toString(),
                        () -> Files.newInputStream(file));
                classes.add(found);
                if (found.root() != null) {
                    roots.add(Path.of(found.root()));
                }
            } else {
                addJar(file);
            }
        } catch (IOException e) {
            addUnreadable(file.toString(), e);
        }
    }

    private void addJar(Path file) throws IOException {
        // Any bytes are a name in this encoding. A class is known by the name inside its file.
        ZipFile jar = new ZipFile(file.toFile(), StandardCharsets.ISO_8859_1);
        jars.add(jar);
        List<String> nested = new ArrayList<>();
        for (ZipEntry entry : Collections.list(jar.entries())) {
            String place = file + "!/" + entry.getName();
            try {
                if (hasEnding(entry.getName(), ".class")) {
                    classes.add(new FoundClass(place, () -> jar.getInputStream(entry)));
                } else if (hasEnding(entry.getName(), ".jar")) {
                    nested.add(entry.getName());
                    nestedJars.add(() -> jar.getInputStream(entry));
                }
            } catch (IOException e) {
                addUnreadable(place, e);
            }
        }
        if (!nested.isEmpty()) {
            problems.add(CheckCodes.nestedJars(file.toString(), nested));
        }
    }

    private void addUnreadable(String place, IOException why) {
        problems.add(CheckCodes.unreadable(place, why));
    }

    /** macOS keeps a file's attributes in another, whose name starts with {@code ._} and ends alike. */
    private static boolean hasEnding(String path, String ending) {
        return path.toLowerCase(Locale.ROOT).endsWith(ending) && !path.startsWith("._", path.lastIndexOf('/') + 1);
    }

    private final class Collector extends SimpleFileVisitor<Path> {
        private final List<Path> files;

        Collector(List<Path> files) {
            this.files = files;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isOther() && (hasEnding(file.toString(), ".class") || hasEnding(file.toString(), ".jar"))) {
                files.add(file);
            }
            return FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException why) {
            if (!(why instanceof FileSystemLoopException)) {
                addUnreadable(file.toString(), why);
            }
            return FileVisitResult.CONTINUE;
        }
    }
}
