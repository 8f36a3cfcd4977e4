package dev.kernlift.internal.check;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The jars inside other jars, such as a Spring Boot application's libraries. They are read only when needed. */
final class NestedJars {
    private final Queue<FoundClass.Opener> unlisted = new ArrayDeque<>();
    /** The first jar that has each file. */
    private final Map<String, FoundClass.Opener> holders = new HashMap<>();

    void add(FoundClass.Opener jar) {
        unlisted.add(jar);
    }

    /** Null if no jar has the file. */
    InputStream open(String resource) throws IOException {
        while (!holders.containsKey(resource) && !unlisted.isEmpty()) {
            list(unlisted.remove());
        }
        if (!holders.containsKey(resource)) {
            return null;
        }
        ZipInputStream entries = entriesOf(holders.get(resource));
        for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
            if (entry.getName().equals(resource)) {
                return entries;
            }
        }
        entries.close();
        return null;
    }

    private void list(FoundClass.Opener jar) {
        try (ZipInputStream entries = entriesOf(jar)) {
            for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                holders.putIfAbsent(entry.getName(), jar);
            }
        } catch (IOException | IllegalArgumentException damaged) {
            // A class that it should have held is reported as missing, where it is used.
            return;
        }
    }

    private static ZipInputStream entriesOf(FoundClass.Opener jar) throws IOException {
        return new ZipInputStream(jar.open(), StandardCharsets.UTF_8);
    }
}
