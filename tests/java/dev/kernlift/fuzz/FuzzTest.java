package dev.kernlift.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.fuzz.generate.Specimen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A seeded slice of the fuzzer, and proof that it notices each kind of fault. */
class FuzzTest {
    private static final String KEPT = Path.of(System.getProperty("test.root"), "build", "findings").toString();

    @TempDir
    Path folder;

    @Test
    void seededSliceGivesJavasAnswers() throws InterruptedException, ExecutionException {
        Report report = Fuzzer.run(new Options("--classes", "12", "--shrink", "0", "--findings", KEPT));
        assertEquals(List.of(), report.findings());
        assertEquals(12, report.classesPassed());
        assertTrue(report.faultsCompared() > 0, report.toString());
    }

    @Test
    void gridKernelsAreTunedAndGiveJavasAnswers() throws InterruptedException, ExecutionException {
        Report report = Fuzzer.run(new Options("--family", "grid", "--seed", "200", "--classes", "4", "--shrink", "0",
                "--findings", KEPT, "-Dkernlift.device=cpu"));
        assertEquals(List.of(), report.findings());
        assertTrue(report.classesWith("vectorisation") >= 2, report.toString());
    }

    @Test
    void groupsRunAsLoopsAndGiveJavasAnswers() throws InterruptedException, ExecutionException {
        Report report = Fuzzer.run(new Options("--family", "groups", "--classes", "3", "--shrink", "0", "--findings",
                KEPT, "-Dkernlift.device=cpu"));
        assertEquals(List.of(), report.findings());
        assertTrue(report.classesWith("work-item loops") >= 2, report.toString());
    }

    @Test
    void seededSliceIsCleanUnderOclgrind() throws InterruptedException, ExecutionException {
        Report report = Fuzzer.run(
                new Options("--oclgrind", "--seed", "100", "--classes", "6", "--shrink", "0", "--findings", KEPT));
        assertEquals(List.of(), report.findings());
        assertEquals(6, report.classesPassed());
        assertEquals(Set.of("Oclgrind Simulator"), report.devices());
    }

    /** Each kernel's {@code run()} strays from what its twin does, as a faulty translation would. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "WRONG_VALUE     | out[x] = x == 5 ? -0f : 0f | out[x] = 0",
        "WRONG_EXCEPTION | out[x] = 0                 | out[x + 1] = 0",
        "WRONG_EXCEPTION | out[x + 2] = 0             | out[x + 1] = 0",
        "REFUSED         | Thread.yield()             | out[x] = 0",
        "OCLGRIND        | out[0] = x                 | out[0] = 7"})
    void notices(String kind, String onDevice, String inJava) throws IOException {
        Path file = Files.writeString(folder.resolve("Stray.java"), """
                public class Stray extends com.aparapi.Kernel implements dev.kernlift.fuzz.subject.Subject {
                    float[] out;
                    public int rounds() { return 1; }
                    public void prepare(int round) { out = new float[8]; }
                    public int[] sizes() { return new int[] {8}; }
                    public void run() { int x = getGlobalId(); %s; }
                    public void item(int step, int x, int y, int z) { %s; }
                }""".formatted(onDevice, inJava));
        Path kept = folder.resolve("kept");
        Report report =
                Fuzzer.replay(new Options("--oclgrind", "--file", file.toString(), "--findings", kept.toString()));
        assertEquals(0, report.classesPassed());
        assertTrue(Files.readString(kept.resolve("Stray.txt")).startsWith(kind), report.findings().toString());
        assertTrue(Files.exists(kept.resolve("Stray.java")));
    }

    @Test
    void aSeedAlwaysGivesTheSameSource() {
        assertEquals(new Options().generate(3).source(), new Options().generate(3).source());
        assertNotEquals(new Options().generate(3).source(),
                new Options().generate(4).source().replace("Seed4", "Seed3"));
    }

    @Test
    void shrinkingKeepsOnlyWhatFails() {
        Specimen specimen = new Options().generate(3);
        String original = specimen.source();
        String small = new Shrinker(specimen.code(), source -> true, source -> source.contains("try {"),
                Duration.ofDays(1)).shrink();
        assertTrue(small.contains("try {"), small);
        assertTrue(small.length() < original.length() / 8, small);
    }
}
