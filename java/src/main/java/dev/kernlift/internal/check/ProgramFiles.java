package dev.kernlift.internal.check;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The classes of an inventory by their names, wherever their files lie, and those that they use. */
public final class ProgramFiles {
    private final Inventory inventory;
    private final ClassLoader classPath;
    /** Several files may hold classes of one name. */
    private final Map<String, List<FoundClass>> byName = new TreeMap<>();

    /** Only the resources of {@code classPath} are read. */
    public ProgramFiles(Inventory inventory, ClassLoader classPath) throws IOException {
        this.inventory = inventory;
        this.classPath = classPath;
        for (FoundClass found : inventory.classes()) {
            if (found.name != null && ApiPackages.read(found.name + ".class") == null) {
                byName.computeIfAbsent(found.name, name -> new ArrayList<>()).add(found);
            }
        }
    }

    /** The files as the code of a class, which is named with slashes, would find them. Only resources can be read. */
    public ClassLoader seenFrom(String className) {
        return new View(byName.containsKey(className) ? byName.get(className).get(0) : null);
    }

    ClassLoader seenFrom(FoundClass found) {
        return new View(found);
    }

    /** The files of each name, in the order of the names. */
    Collection<List<FoundClass>> namesakes() {
        return byName.values();
    }

    /** The classes beside a file come before others of their names, and those in a jar's own jars come last. */
    private final class View extends ClassLoader {
        /** Null for no file in particular. */
        private final FoundClass from;

        View(FoundClass from) {
            super(null);
            this.from = from;
        }

        @Override
        public InputStream getResourceAsStream(String resource) {
            List<FoundClass> namesakes = byName.get(resource.substring(0, resource.length() - ".class".length()));
            try {
                if (namesakes != null) {
                    return new ByteArrayInputStream(nearest(namesakes).read());
                }
                InputStream onClassPath = classPath.getResourceAsStream(resource);
                return onClassPath != null ? onClassPath : inventory.nestedJars().open(resource);
            } catch (IOException gone) {
                return null;
            }
        }

        private FoundClass nearest(List<FoundClass> namesakes) {
            return namesakes.contains(from) ? from
                    : namesakes.stream().filter(other -> from != null && Objects.equals(other.root(), from.root()))
                            .findFirst().orElse(namesakes.get(0));
        }
    }
}
