package dev.kernlift.internal.cli;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.aparapi.Kernel;
import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The programs are in tests/check. A comment there, such as {@code // error[KL104]}, marks what a line must give. */
class CheckCommandTest {
    private static final Path SOURCES = Path.of(System.getProperty("test.root"), "tests", "check");
    private static final Pattern MARK = Pattern.compile("(error|warning|note)\\[KL\\d+]");

    @TempDir
    static Path built;
    @TempDir
    Path folder;

    @BeforeAll
    static void compile() throws IOException {
        List<String> line = new ArrayList<>(List.of("-g", "-proc:none", "-d", built.toString(), "-cp",
                ChildJvm.locationOf(Kernel.class).toString()));
        filesIn(SOURCES).forEach(file -> line.add(file.toString()));
        run("javac", line.toArray(new String[0]));
    }

    private static void run(String tool, String... arguments) {
        assertEquals(0, ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments));
    }

    private static List<Path> filesIn(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private static String check(int exitCode, Object... words) {
        return command("check", exitCode, words);
    }

    private static String command(String name, int exitCode, Object... words) {
        List<String> line = new ArrayList<>(List.of(name));
        Arrays.stream(words).forEach(word -> line.add(word.toString()));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(bytes, true, StandardCharsets.UTF_8);
        int actual = Main.run(line, out, out);
        assertEquals(exitCode, actual, () -> bytes.toString(StandardCharsets.UTF_8));
        return bytes.toString(StandardCharsets.UTF_8);
    }

    private static void assertReportsMarks(String packageName, String out) throws IOException {
        List<String> expected = new ArrayList<>();
        for (Path file : filesIn(SOURCES.resolve(packageName))) {
            List<String> lines = Files.readAllLines(file);
            for (int i = 0; i < lines.size(); i++) {
                String place = file.getFileName() + ":" + (i + 1) + ": ";
                MARK.matcher(lines.get(i)).results().forEach(mark -> expected.add(place + mark.group()));
            }
        }
        assertEquals(expected.stream().sorted().toList(), out.lines().filter(MARK.asPredicate())
                .map(line -> line.substring(0, line.indexOf(']') + 1)).sorted().toList(), out);
    }

    private Path jar(String name, String packageName) {
        Path jar = folder.resolve(name);
        run("jar", "-c", "-f", jar.toString(), "-C", built.toString(), packageName);
        return jar;
    }

    @Test
    void eachOffendingLineOfEachKindOfKernelIsReportedOnce() throws IOException {
        String out = check(1, built.resolve("refused"));
        assertReportsMarks("refused", out);
        assertContains(out, "at refused.Kernels$Recursive.run(Kernels.java:", "remedy: ", "Checked 10 kernels: ");
    }

    @Test
    void whatDependsOnRunTimeObjectsIsANoteAndNoneOfTheCodeRuns() throws IOException {
        String out = check(0, built.resolve("undecided"));
        assertReportsMarks("undecided", out);
        assertContains(out, "run-time object in Kernels$Mapping.function, declared as IntUnaryOperator",
                "run-time contents of Kernels$Mapping.lists, declared as ArrayList",
                "run-time object in Kernels$Overridden.worse, declared as Kernels$Quiet",
                "depending on Kernels$Tracing.TRACE at run time", "no errors, ");
        assertNull(System.getProperty("test.checkRanUserCode"));
    }

    @Test
    void racesAndLostTotalsAreWarningsThatDoNotFailTheBuild() throws IOException {
        String out = check(0, built.resolve("races"));
        assertReportsMarks("races", out);
        assertContains(out, "same place in totals.sum ", "field largest ", "no errors, 21 warnings.");
        String json = check(0, built.resolve("races"), "--json");
        assertContains(json, "\"warnings\": 21", "\"code\": \"KL120\"");
        assertLacks(json, "refused");
    }

    @Test
    void functionsPassedToParallelAreChecked() throws IOException {
        String out = check(1, built.resolve("lambdas"));
        assertReportsMarks("lambdas", out);
        assertContains(out, "at lambdas.Loops.throughLocals(Loops.java:", "run-time object in body,",
                "run-time object in Loops.KEPT,", "the argument of Parallel::forEach",
                "no kernels and 16 functions passed to Parallel");
    }

    @Test
    void jsonGivesAVerdictForEach() {
        assertContains(check(1, built, "--json").replaceAll("\\s+", " "),
                "\"class\": \"refused.Kernels$Sound\", \"call\": null, \"verdict\": \"runs\", \"diagnostics\": []",
                "\"class\": \"refused.Kernels$Recursive\", \"call\": null, \"verdict\": \"refused\"",
                "\"class\": \"undecided.Kernels$Mapping\", \"call\": null, \"verdict\": \"depends\"",
                "\"call\": { \"class\": \"lambdas.Loops\", \"method\": \"sound\"", "\"code\": \"KL105\"",
                "\"problems\": []");
        assertContains(check(2, folder, "--json"), "\"error\": \"there are no class files");
    }

    @Test
    void superclassesComeFromTheClassPath() {
        Path program = jar("program.jar", "heir");
        Path library = jar("library.jar", "library");
        String out = check(1, program, "--class-path", library);
        assertContains(out, "Base.java:", "error[KL106]", "Checked 2 kernels: 1 error.");
        assertContains(check(1, program), "note[KL471]", "library.Base", "--class-path", "error[KL101]");
        assertEquals(out, check(1, program, library, "--exclude", "library.*"));
    }

    @Test
    void everyClassPathCountsAndAMissingEntryIsNamed() {
        Path absent = folder.resolve("absent.jar");
        assertContains(check(1, jar("program.jar", "heir"), "-cp", jar("library.jar", "library"), "-cp", absent),
                "error[KL106]", "note[KL473]: " + absent + " is on the class path", "2 kernels: 1 error, 1 note.");
    }

    @Test
    void anEmptyPartOfAPathIsNotTheWorkingFolder() {
        Path undecided = built.resolve("undecided");
        assertEquals(check(0, undecided), check(0, ":" + undecided + "::"));
        assertContains(check(2, ":"), "empty name");
    }

    @Test
    void jarsInAJarAreNamedAsUnchecked() {
        jar("inner.jar", "refused");
        Path outer = jar("outer.jar", "library");
        run("jar", "-u", "-f", outer.toString(), "-C", folder.toString(), "inner.jar");
        assertContains(check(0, outer), "note[KL472]: " + outer + " holds jars that were not checked: inner.jar");
    }

    @Test
    void checkAndExplainBothReadASpringBootJar() throws IOException {
        Path classes = Files.createDirectories(folder.resolve("BOOT-INF/classes/heir"));
        for (Path file : filesIn(built.resolve("heir"))) {
            Files.copy(file, classes.resolve(file.getFileName()));
        }
        Files.createDirectories(folder.resolve("BOOT-INF/lib"));
        jar("BOOT-INF/lib/library.jar", "library");
        Path app = folder.resolve("app.jar");
        run("jar", "-c", "-f", app.toString(), "-C", folder.toString(), "BOOT-INF");
        assertContains(check(1, app), "Base.java:", "error[KL106]");
        for (Path place : List.of(app, folder)) {
            assertContains(command("explain", 1, "heir.Counter", "-cp", place, "--device", "none"), "error[KL106]");
        }
    }

    @Test
    void theOlderPackageNeedsNoJarOfItsOwn() throws IOException {
        for (Path file : filesIn(built.resolve("refused"))) {
            Files.write(folder.resolve(file.getFileName()),
                    ClassOutline.replaceTexts(Files.readAllBytes(file), "com/aparapi/", "com/amd/aparapi/"));
        }
        assertReportsMarks("refused", check(1, folder));
    }

    @Test
    void oddPathsAndCopiesGiveTheSameReport() throws IOException {
        String expected = check(1, built.resolve("refused"));
        Path odd = Files.createDirectories(folder.resolve("a b!/#1 100%: -x"));
        Path jar = Files.move(jar("plain.jar", "refused"), odd.resolve("My App.JAR"));
        Files.createSymbolicLink(odd.resolve("loop"), folder);
        Files.writeString(odd.resolve("._Kernels.class"), "attributes");
        assertEquals(expected, check(1, jar));
        assertEquals(expected, check(1, folder, built.resolve("refused")));
        assertEquals(expected, check(1, " " + built.resolve("refused") + "\r\n"));
        assertContains(check(1, built.resolve("refused/Kernels$Recursive.class")), "Checked 1 kernel: 1 error.");
    }

    @Test
    void aSourcePathGivesWholeFileNames() {
        assertContains(check(1, built.resolve("refused"), "--source-path", folder + ":" + SOURCES),
                "\n" + SOURCES.resolve("refused/Kernels.java") + ":");
    }

    @Test
    void anExclusionCoversNestedClasses() {
        assertLacks(check(1, built.resolve("refused"), "--exclude", "refused.Kernels.Recursive"), "KL105");
        assertEquals("Checked no kernels: no errors.",
                check(0, built, "--exclude=*.Kernels, *.Switches, lambdas,heir").strip());
    }

    @Test
    void damagedFilesAreNamedAndTheRestIsChecked() throws IOException {
        byte[] jar = Files.readAllBytes(jar("whole.jar", "undecided"));
        Files.write(folder.resolve("cut.jar"), Arrays.copyOf(jar, jar.length / 2));
        Files.write(folder.resolve("Empty.class"), new byte[0]);
        Files.createSymbolicLink(folder.resolve("Gone.class"), folder.resolve("nothing"));
        byte[] kernel = Files.readAllBytes(built.resolve("refused/Kernels$Sound.class"));
        Files.write(folder.resolve("Cut.class"), Arrays.copyOf(kernel, kernel.length - 3));
        assertContains(check(1, folder), "error[KL470]: " + folder.resolve("cut.jar") + " cannot be read",
                "Empty.class cannot be read: it is damaged", "Gone.class cannot be read: it is a link to nothing",
                "refused.Kernels$Sound: error[KL102]", "note[KL309]", "4 errors");
    }

    @Test
    void aPathWithNothingToCheckIsAMistake() {
        assertContains(check(2), "the folder or jar to check is missing");
        assertContains(check(2, folder), "there are no class files in " + folder, "compile first");
        assertContains(check(2, folder.resolve("absent")), "there is no folder or jar " + folder.resolve("absent"));
        assertContains(check(2, SOURCES.resolve("refused/Kernels.java")), "is source; compile it");
        assertContains(check(2, built, "--jsn"), "unknown option --jsn");
        assertContains(check(2, ""), "empty name");
    }

    @Test
    void itStartsNoDriver() {
        FakeDriver driver = new FakeDriver(folder).crashAt("clGetPlatformIDs");
        assertContains(new ChildJvm(folder).drivers(driver).runJar("check", built.resolve("undecided").toString())
                .successfulOut(), "no errors");
    }
}
