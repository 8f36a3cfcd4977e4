package dev.kernlift;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.testing.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles and runs the marked examples of README.md and docs/, each in its own JVM with no fallback.
 * docs/contributing/building.md says how to mark one.
 */
class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("test.root"));
    private static final Pattern MARK = Pattern.compile("(?m)^ *```java +example");
    /** The JVM's options, the code, and the block of output if that comes next. */
    private static final Pattern EXAMPLE = Pattern.compile(
            "(?ms)^```java example((?: -\\S+)*) *\n(.*?)^```\n(?:\n*```output\n(.*?)^```$)?");
    private static final String IMPORTS = Stream.of("com.aparapi", "dev.kernlift", "java.nio.file", "java.util")
            .map(name -> "import " + name + ".*; ").collect(Collectors.joining());

    @TempDir
    Path folder;

    /** Its class's source has the lines of the page, so that errors and stack traces point there. */
    private record Example(String page, int line, List<String> options, String code, String output) {
        String className() {
            return "Example_" + page.replaceAll("\\W", "_") + "_" + line;
        }

        String source() {
            String imports = code.lines().filter(Example::isImport).collect(Collectors.joining());
            String body = code.lines().map(text -> isImport(text) ? "" : text).collect(Collectors.joining("\n"));
            return IMPORTS + imports + "public class " + className()
                    + " { public static void main(String[] args) throws Exception {"
                    + "\n".repeat(line) + body + "\n}}";
        }

        private static boolean isImport(String text) {
            return text.matches("import [\\w. *]+;");
        }
    }

    private static List<Example> examplesOf(Path page) throws IOException {
        String text = Files.readString(page).replace("\r\n", "\n");
        List<Example> examples = new ArrayList<>();
        for (Matcher found = EXAMPLE.matcher(text); found.find();) {
            int line = (int) text.substring(0, found.start() + 1).lines().count();
            List<String> options = Stream.of(found.group(1).split(" ")).filter(word -> !word.isEmpty()).toList();
            examples.add(new Example(ROOT.relativize(page).toString(), line, options, found.group(2), found.group(3)));
        }
        assertEquals(MARK.matcher(text).results().count(), examples.size(), page + " has a malformed example");
        return examples;
    }

    @TestFactory
    Stream<DynamicTest> examples() throws IOException {
        List<Example> examples = new ArrayList<>(examplesOf(ROOT.resolve("README.md")));
        try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
            for (Path page : files.filter(file -> file.toString().endsWith(".md")).sorted().toList()) {
                examples.addAll(examplesOf(page));
            }
        }
        assertFalse(examples.isEmpty());
        compile(examples);
        return examples.stream().map(each -> DynamicTest.dynamicTest(each.page + ":" + each.line, () -> run(each)));
    }

    private void compile(List<Example> examples) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-g", "-encoding", "UTF-8", "-proc:none", "-cp", ChildJvm.jar().toString()));
        for (Example example : examples) {
            Path file = folder.resolve(example.className() + ".java");
            arguments.add(Files.writeString(file, example.source()).toString());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(new String[0]));
        assertTrue(status == 0, () -> errors.toString(StandardCharsets.UTF_8));
    }

    private void run(Example example) {
        ChildJvm jvm = new ChildJvm(folder).property("kernlift.fallback", "none");
        example.options.forEach(jvm::option);
        String printed = jvm.start(List.of("-cp", ChildJvm.jar() + File.pathSeparator + folder, example.className()))
                .successfulOut();
        assertEquals(example.output == null ? "" : example.output, printed);
    }
}
