package dev.kernlift;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.JUnitException;
import org.opentest4j.AssertionFailedError;

/**
 * Compiles and runs the marked examples of README.md and docs/, each in its own JVM with no fallback, and follows
 * the manual's links. docs/contributing/building.md says how to mark an example.
 */
class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("test.root"));
    private static final Pattern MARK = Pattern.compile("(?m)^ *```java +example");
    /** The JVM's options, the code, and the block of output if that comes next. */
    private static final Pattern EXAMPLE = Pattern.compile(
            "(?ms)^```java example((?: -\\S+)*) *\n(.*?)^```\n(?:\n*```output\n(.*?)^```$)?");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```$");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.*)$");
    /** The file and the anchor of a link that has no scheme. Either may be missing. */
    private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)#]*)(?:#([^)]*))?\\)");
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

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md").map(ROOT::resolve),
                    files.filter(file -> file.toString().endsWith(".md")).sorted()).toList();
        }
    }

    private static String read(Path page) throws IOException {
        return Files.readString(page).replace("\r\n", "\n");
    }

    private static String proseOf(Path page) throws IOException {
        return CODE_BLOCK.matcher(read(page)).replaceAll("");
    }

    /** The anchors that GitHub makes of the page's headings. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return HEADING.matcher(proseOf(page)).results().map(heading -> heading.group(1).toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{N}_ -]", "").replace(' ', '-')).toList();
    }

    @Test
    void everyRelativeLinkResolves() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            for (MatchResult link : LINK.matcher(proseOf(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(target) || anchor != null && !anchorsOf(target).contains(anchor)) {
                    broken.add(ROOT.relativize(page) + ": " + link.group().substring(1));
                }
            }
        }
        assertEquals(List.of(), broken);
    }

    private static List<Example> examplesOf(Path page) throws IOException {
        String text = read(page);
        List<Example> examples = new ArrayList<>();
        for (Matcher found = EXAMPLE.matcher(text); found.find();) {
            int line = (int) text.substring(0, found.start() + 1).lines().count();
            List<String> options = Stream.of(found.group(1).split(" ")).filter(word -> !word.isEmpty()).toList();
            examples.add(new Example(ROOT.relativize(page).toString(), line, options, found.group(2), found.group(3)));
        }
        assertEquals(MARK.matcher(text).results().count(), examples.size(), page + " has a malformed example");
        return examples;
    }

    /** Only an example whose own options allow it can fall back. */
    @TestFactory
    @FallsBack
    Stream<DynamicTest> examples() throws IOException {
        List<Example> examples = new ArrayList<>();
        for (Path page : pages()) {
            examples.addAll(examplesOf(page));
        }
        assertFalse(examples.isEmpty());
        compile(examples);
        return examples.stream().map(each -> DynamicTest.dynamicTest(each.page + ":" + each.line, () -> run(each)));
    }

    /** It has JUnit's assertions and what they need, for the recipe of a test. */
    private String classPath() {
        return Stream.concat(Stream.of(ChildJvm.jar(), folder),
                Stream.of(Test.class, AssertionFailedError.class, JUnitException.class).map(ChildJvm::locationOf))
                .map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    private void compile(List<Example> examples) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-g", "-encoding", "UTF-8", "-proc:none", "-cp", classPath()));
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
        String printed = jvm.start(List.of("-cp", classPath(), example.className())).successfulOut();
        assertEquals(example.output == null ? "" : example.output, printed);
    }
}
