package dev.kernlift.internal.check;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.DiagnosticException;
import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.launch.DeclaredKernel;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Finds the kernels of an inventory, and the functions that it passes to {@code Parallel}, and translates each. */
public final class Checker {
    /** The native library's code for what only a running program knows. */
    static final int CANNOT_SUPPOSE = 309;
    /** Its code for the end of a search for refusals. */
    static final int SEARCH_ENDED = 117;

    private final ProgramFiles files;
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
    public Checker(Inventory inventory, ClassLoader classPath, List<File> absent, Predicate<String> excluded,
            Progress progress) throws IOException {
        files = new ProgramFiles(inventory, classPath);
        problems = new ArrayList<>(inventory.problems());
        absent.forEach(entry -> problems.add(CheckCodes.entryMissing(entry)));
        inventory.classes().stream().filter(found -> found.name == null)
                .forEach(found -> problems.add(CheckCodes.unreadable(found.place, "it is damaged, or no class file")));
        files.namesakes().forEach(namesakes -> namesakes.forEach(found -> extended.addAll(ancestorsOf(found))));
        int number = 0;
        for (List<FoundClass> namesakes : files.namesakes()) {
            String name = namesakes.get(0).name.replace('/', '.');
            progress.set("Checking class " + ++number + " of " + files.namesakes().size() + ": " + name);
            for (FoundClass found : namesakes) {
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
        DeclaredKernel declared = new DeclaredKernel(files.seenFrom(found), found.name);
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
            ClassOutline outline = superNames.containsKey(name) ? null : ClassOutline.of(name, files.seenFrom(found));
            if (outline != null) {
                superNames.put(name, outline.superName());
            }
        }
        return ancestors;
    }
}
