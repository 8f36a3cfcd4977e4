package dev.kernlift.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.fuzz.generate.Feature;
import dev.kernlift.fuzz.generate.Specimen;
import dev.kernlift.fuzz.subject.Subject;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The generated kernels, as a batch's serial code, do what the JVM does. {@code FUZZ_PROGRAMS} asks for more. */
class InterpreterTest {
    @TempDir
    Path folder;
    private int batches;
    private int leftToJvm;

    private static Subject load(String name, ClassLoader loader) throws ReflectiveOperationException {
        loader.setDefaultAssertionStatus(true);
        return (Subject) loader.loadClass(name).getConstructor().newInstance();
    }

    /** The JVM's messages for nulls and casts describe its own variables and modules. */
    private static List<String> describe(Map<List<Integer>, Throwable> faults) {
        return faults.entrySet().stream().map(fault -> {
            Throwable thrown = fault.getValue();
            boolean isOpen = thrown instanceof NullPointerException || thrown instanceof ClassCastException;
            return fault.getKey() + " " + (isOpen ? thrown.getClass() : thrown) + Arrays.stream(thrown.getStackTrace())
                    .filter(frame -> frame.getClassName().startsWith("Seed")).toList();
        }).toList();
    }

    private void runAsBatch(Runnable step) {
        batches++;
        leftToJvm += Kernlift.explain(() -> Parallel.batch(step)).contains("it calls Seed") ? 1 : 0;
    }

    @Test
    void generatedCodeGivesTheJvmsAnswers() throws IOException, ReflectiveOperationException {
        for (int seed = Integer.parseInt(System.getenv().getOrDefault("FUZZ_PROGRAMS", "12")); seed > 0; seed--) {
            Specimen specimen = Specimen.generate(seed, Specimen.Family.LANGUAGE, EnumSet.allOf(Feature.class));
            assertNull(Javac.compile(Map.of(specimen.name(), specimen.source()), folder));
            URL[] path = {folder.toUri().toURL()};
            try (URLClassLoader one = new URLClassLoader(path); URLClassLoader other = new URLClassLoader(path)) {
                Subject interpreted = load(specimen.name(), one);
                Subject twin = load(specimen.name(), other);
                for (int round = 0; round < twin.rounds(); round++) {
                    interpreted.prepare(round);
                    twin.prepare(round);
                    assertEquals(describe(Oracle.run(twin, new HashSet<>())),
                            describe(Oracle.run(interpreted, new HashSet<>(), this::runAsBatch)), specimen.name());
                    assertNull(Graphs.difference(interpreted, twin), specimen.name());
                }
            }
        }
        assertTrue(leftToJvm < batches / 2, leftToJvm + " of " + batches + " were left to the JVM");
    }
}
