package dev.kernlift.internal.check;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.chain.Warnings;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;

/** The diagnostics that {@code check} adds to the translator's. A number never changes its meaning. */
public final class CheckCodes {
    private static final int UNREADABLE = 470;
    private static final int SUPERCLASS_MISSING = 471;
    private static final int NESTED_JARS = 472;
    private static final int ENTRY_MISSING = 473;
    private static final Set<Integer> NOTES =
            Set.of(Checker.CANNOT_SUPPOSE, Checker.SEARCH_ENDED, SUPERCLASS_MISSING, NESTED_JARS, ENTRY_MISSING);
    private static final long NAMES_SHOWN = 5;

    private CheckCodes() {
    }

    /** How much a diagnostic weighs. */
    public enum Severity {
        /** No device can run the code, or it could not be read. */
        ERROR,
        /** The code runs, but cannot do what it seems to be meant for. */
        WARNING,
        /** Something could not be checked. */
        NOTE;

        public static Severity of(Diagnostic diagnostic) {
            return NOTES.contains(diagnostic.code()) ? NOTE : Warnings.isMistake(diagnostic) ? WARNING : ERROR;
        }
    }

    static Diagnostic unreadable(String place, IOException why) {
        return unreadable(place, why instanceof AccessDeniedException ? "permission is denied"
                : why instanceof NoSuchFileException ? "it is a link to nothing" : why.getMessage());
    }

    static Diagnostic unreadable(String place, String why) {
        return new Diagnostic(UNREADABLE, Diagnostic.Stage.TRANSLATION, place + " cannot be read: " + why,
                "Give a folder of class files or a jar. If it is one, build or fetch it again.");
    }

    static Diagnostic superclassesMissing(Collection<String> names) {
        return new Diagnostic(SUPERCLASS_MISSING, Diagnostic.Stage.TRANSLATION,
                "some classes may be kernels, but their superclasses cannot be found: " + some(names).replace('/', '.'),
                "Give the program's other folders and jars as --class-path.");
    }

    static Diagnostic nestedJars(String jar, Collection<String> names) {
        return new Diagnostic(NESTED_JARS, Diagnostic.Stage.TRANSLATION,
                jar + " holds jars that were not checked: " + some(names),
                "Unpack it and check the folder, or check those jars themselves.");
    }

    static Diagnostic entryMissing(File entry) {
        return new Diagnostic(ENTRY_MISSING, Diagnostic.Stage.TRANSLATION,
                entry + " is on the class path, but does not exist", "Correct --class-path, or build that first.");
    }

    private static String some(Collection<String> names) {
        return names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "))
                + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
    }
}
