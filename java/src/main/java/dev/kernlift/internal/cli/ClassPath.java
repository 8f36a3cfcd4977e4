package dev.kernlift.internal.cli;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A class path as {@code java} takes it, read for its files alone. Kernlift's own classes come first. */
final class ClassPath {
    private final String text;
    private final List<File> entries = new ArrayList<>();

    ClassPath(String text) {
        this.text = text;
        for (String part : text.split(File.pathSeparator, -1)) {
            File entry = new File(new File(part).exists() ? part : part.strip()).getAbsoluteFile();
            if (!"*".equals(entry.getName())) {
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
        return new URLClassLoader(urls, ClassPath.class.getClassLoader());
    }

    /** The name as class files spell it, for a class typed with dots or slashes, nested or not, or as its file. */
    String find(ClassLoader files, String typed) throws UsageException {
        String name = typed.strip().replaceFirst("\\.(class|java)$", "").replace('.', '/');
        while (name.startsWith("/") || files.getResource(name + ".class") == null) {
            int slash = name.lastIndexOf('/');
            if (slash < 0) {
                throw new UsageException("there is no class " + typed.strip() + " on the class path " + text + why());
            }
            name = name.substring(0, slash) + '$' + name.substring(slash + 1);
        }
        return name;
    }

    private String why() {
        for (File entry : entries) {
            if (!entry.exists()) {
                return "; " + entry + " does not exist";
            }
        }
        return "; give its full name, such as org.example.Outer.Worker, and the folder or jar that holds its package";
    }
}
