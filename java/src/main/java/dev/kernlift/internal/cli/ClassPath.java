package dev.kernlift.internal.cli;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.check.ApiPackages;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A class path as {@code java} takes it, read for its files alone. Kernlift's own classes come first, under both of
 * their package names.
 */
final class ClassPath {
    static final String[] OPTIONS = {"--class-path", "--classpath", "-classpath", "-cp"};

    private final String text;
    private final List<File> entries = new ArrayList<>();
    private final List<File> absent = new ArrayList<>();

    /** Null for a path with nothing on it. */
    ClassPath(String text) {
        this.text = text;
        for (String part : text == null ? new String[0] : text.split(File.pathSeparator, -1)) {
            File entry = new File(new File(part).exists() ? part : part.strip()).getAbsoluteFile();
            boolean isWildcard = "*".equals(entry.getName());
            if (!(isWildcard ? entry.getParentFile() : entry).exists()) {
                absent.add(entry);
            }
            if (!isWildcard) {
                entries.add(entry);
                continue;
            }
            File[] jars = entry.getParentFile().listFiles((in, name) -> name.toLowerCase(Locale.ROOT).endsWith(".jar"));
            if (jars != null) {
                Arrays.sort(jars);
                entries.addAll(List.of(jars));
            }
        }
    }

    /** The parts of several paths, without the empty ones that an unset shell variable leaves. */
    static ClassPath ofNamedParts(List<String> paths) {
        String joined = Arrays.stream(String.join(File.pathSeparator, paths).split(File.pathSeparator))
                .filter(part -> !part.isBlank()).collect(Collectors.joining(File.pathSeparator));
        return new ClassPath(joined.isEmpty() ? null : joined);
    }

    /** The entries as they were given that do not exist. */
    List<File> absent() {
        return absent;
    }

    List<File> entries() {
        return entries;
    }

    void add(Path entry) {
        entries.add(entry.toFile());
    }

    /** The caller closes it. */
    URLClassLoader open() throws UsageException {
        URL[] urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            try {
                urls[i] = entries.get(i).toURI().toURL();
            } catch (MalformedURLException e) {
                throw new UsageException(entries.get(i) + " cannot be on a class path");
            }
        }
        return new URLClassLoader(urls, ClassPath.class.getClassLoader()) {
            @Override
            public InputStream getResourceAsStream(String name) {
                try {
                    byte[] own = ApiPackages.read(name);
                    return own != null ? new ByteArrayInputStream(own) : super.getResourceAsStream(name);
                } catch (IOException | IllegalArgumentException unreadable) {
                    return null;
                }
            }
        };
    }

    /** The name as class files spell it, for a class typed with dots or slashes, nested or not, or as its file. */
    static Optional<String> find(ClassLoader files, String typed) throws IOException {
        String name = typed.strip().replaceFirst("\\.(class|java)$", "").replace('.', '/');
        while (name.startsWith("/") || !exists(files, name)) {
            int slash = name.lastIndexOf('/');
            if (slash < 0) {
                return Optional.empty();
            }
            name = name.substring(0, slash) + '$' + name.substring(slash + 1);
        }
        return Optional.of(name);
    }

    UsageException lacking(String typed) {
        return new UsageException("there is no class " + typed.strip() + " on the class path " + text + why());
    }

    /** Throws unless a class that was found may be a kernel that can be made. */
    static void requireKernel(ClassLoader files, String name) throws UsageException {
        ClassOutline outline = ClassOutline.of(name, files);
        if (outline == null || outline.className() == null) {
            return; // Translation says what is wrong with the file.
        }
        String declared = outline.className().replace('/', '.');
        if (!name.equals(outline.className())) {
            throw new UsageException(name + ".class holds the class " + declared + "; give that name, and as "
                    + "--class-path the folder or jar that holds " + outline.className() + ".class");
        }
        if (!mayBeKernel(outline, files)) {
            throw new UsageException(declared + " does not extend Kernel; name the class that does. A nested one is "
                    + "Outer.Worker, and an anonymous one 'Outer$1'"
                    + (outline.mentionsAny(List.of("dev/kernlift/Parallel"))
                            ? ". For a function that it passes to Parallel, call Kernlift.explain from the program"
                            : ""));
        }
        if (outline.isAbstract()) {
            throw new UsageException(declared + " is abstract; name a class that extends it");
        }
    }

    /** A superclass that is missing or its own ancestor is left for translation to name. */
    private static boolean mayBeKernel(ClassOutline start, ClassLoader files) {
        Set<String> seen = new HashSet<>();
        ClassOutline outline = start;
        while (outline != null && !ApiPackages.isKernel(outline.className()) && seen.add(outline.className())) {
            if (outline.superName() == null) {
                return false;
            }
            outline = ClassOutline.of(outline.superName(), files);
        }
        return true;
    }

    private static boolean exists(ClassLoader files, String name) throws IOException {
        try (InputStream file = files.getResourceAsStream(name + ".class")) {
            return file != null;
        }
    }

    private String why() {
        if (!absent.isEmpty()) {
            return "; " + absent.get(0) + " does not exist";
        }
        return "; give its full name, such as org.example.Outer.Worker, and the folder or jar that holds its package";
    }
}
