package dev.kernlift.internal.check;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.DeclaredKernel;
import dev.kernlift.internal.DiagnosticException;
import dev.kernlift.internal.executor.ClassOutline;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Finds the kernels of an inventory, and the functions that it passes to {@code Parallel}, and translates each. */
public final class Checker {
    /** The native library's code for what only a running program knows. */
    static final int CANNOT_SUPPOSE = 309;

    private final ClassLoader classPath;
    /** Several files may hold classes of one name. */
    private final Map<String, List<FoundClass>> byName = new TreeMap<>();
    private final Map<String, String> superNames = new HashMap<>();
    private final Set<String> extended = new HashSet<>();
    private final Set<String> missing = new TreeSet<>();
    private final List<Verdict> verdicts = new ArrayList<>();
    private final List<Diagnostic> problems;

    /**
     * Does the whole check. Needs the native library.
     *
     * @param classPath only its resources are read
     * @param absent the entries of the class path that do not exist
     * @param excluded takes the names of classes, with dots
     */
    public Checker(Inventory inventory, ClassLoader classPath, List<File> absent, Predicate<String> excluded)
            throws IOException {
        this.classPath = classPath;
        problems = new ArrayList<>(inventory.problems());
        absent.forEach(entry -> problems.add(CheckCodes.entryMissing(entry)));
        for (FoundClass found : inventory.classes()) {
            if (found.name == null) {
                problems.add(CheckCodes.unreadable(found.place, "it is damaged, or no class file"));
            } else if (ApiPackages.read(found.name + ".class") == null) {
                byName.computeIfAbsent(found.name, name -> new ArrayList<>()).add(found);
            }
        }
        byName.values().forEach(namesakes -> namesakes.forEach(found -> extended.addAll(ancestorsOf(found))));
        for (List<FoundClass> namesakes : byName.values()) {
            for (FoundClass found : namesakes) {
                String name = found.name.replace('/', '.');
                if (!excluded.test(name) && !repeatsFirst(found, namesakes.get(0))) {
                    check(found, name);
                }
            }
        }
        if (!missing.isEmpty()) {
            problems.add(CheckCodes.superclassesMissing(missing));
        }
    }

    /** By the names of their classes. */
    public List<Verdict> verdicts() {
        return List.copyOf(verdicts);
    }

    /** What concerns no one kernel. */
    public List<Diagnostic> problems() {
        return List.copyOf(problems);
    }

    /** A build folder often has each class twice: loose, and in a jar. */
    private static boolean repeatsFirst(FoundClass found, FoundClass first) throws IOException {
        return found != first && Arrays.equals(found.read(), first.read());
    }

    private void check(FoundClass found, String name) {
        DeclaredKernel declared = new DeclaredKernel(new View(found), found.name);
        try {
            if (!found.isAbstract && isKernel(found)) {
                verdicts.add(new Verdict(name, null, declared.check(extended)));
            }
            if (found.namesParallel) {
                declared.checkFunctions(extended,
                        (call, lines) -> verdicts.add(new Verdict(name, call, List.of(lines))));
            }
        } catch (DiagnosticException e) {
            verdicts.add(new Verdict(name, null, e.diagnostics()));
        }
    }

    /** A class with a missing superclass counts if it asks for ids; translation then names what is missing. */
    private boolean isKernel(FoundClass found) {
        for (String name : ancestorsOf(found)) {
            if (ApiPackages.isKernel(name)) {
                return true;
            }
            if (!superNames.containsKey(name)) {
                missing.add(name);
                return found.asksForIds;
            }
        }
        return false;
    }

    /** Nearest first. Each is then among {@link #superNames}, but for a last one that is missing. */
    private Set<String> ancestorsOf(FoundClass found) {
        Set<String> ancestors = new LinkedHashSet<>();
        for (String name = found.superName; name != null && ancestors.add(name); name = superNames.get(name)) {
            ClassOutline outline = superNames.containsKey(name) ? null : ClassOutline.of(name, new View(found));
            if (outline != null) {
                superNames.put(name, outline.superName());
            }
        }
        return ancestors;
    }

    /** The classes as one file's code would find them: those beside it come before others of their names. */
    private final class View extends ClassLoader {
        private final FoundClass from;

        View(FoundClass from) {
            super(null);
            this.from = from;
        }

        @Override
        public InputStream getResourceAsStream(String resource) {
            List<FoundClass> namesakes = byName.get(resource.substring(0, resource.length() - ".class".length()));
            if (namesakes == null) {
                return classPath.getResourceAsStream(resource);
            }
            FoundClass nearest = namesakes.contains(from) ? from : namesakes.stream()
                    .filter(other -> Objects.equals(other.root(), from.root())).findFirst().orElse(namesakes.get(0));
            try {
                return new ByteArrayInputStream(nearest.read());
            } catch (IOException gone) {
                return null;
            }
        }
    }
}
