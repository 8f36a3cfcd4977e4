package dev.kernlift;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DiagnosticTest {
    private static final Path ROOT = Path.of(System.getProperty("test.root"));
    private static final Pattern NATIVE_CODE = Pattern.compile("\\bCode (k\\w+)\\{(\\d+)}");
    private static final Pattern JAVA_CODE = Pattern.compile("\\bint ([A-Z_]+) = (\\d+);");

    @Test
    void printsLikeACompiler() {
        Diagnostic plain = new Diagnostic(1, Diagnostic.Stage.BUILD, "it broke", "Mend it.");
        Diagnostic full = plain.withDevice("Gpu").withLog("first\nsecond\n").withPath(List.of(
                new StackTraceElement("a.Tree", "depth", "Tree.java", 41),
                new StackTraceElement("a.Tree", "run", null, -1)));
        assertEquals("error[KL1]: it broke\n  remedy: Mend it.", plain.toString());
        assertEquals("""
                Tree.java:41: error[KL1]: it broke
                  at a.Tree.depth(Tree.java:41)
                  at a.Tree.run(Unknown Source)
                  device: Gpu
                  log: first
                    second
                  remedy: Mend it.""", full.toString());
        assertNotEquals(plain, full);
        assertEquals(plain, full.withDevice("").withLog("").withPath(List.of()));
    }

    @Test
    void theManualListsExactlyTheCodes() throws IOException {
        List<String> listed = Pattern.compile("(?m)^\\| `?KL(\\d+)`? \\|")
                .matcher(Files.readString(ROOT.resolve("docs/diagnostics.md"))).results().map(row -> row.group(1))
                .toList();
        assertEquals(List.copyOf(codes().keySet()), listed, "docs/diagnostics.md needs one row a code, in order");
    }

    @Test
    void someTestNamesEachCode() throws IOException {
        String tests = read("tests", ".*\\.(java|cpp|h|txt|kir|expected)");
        Map<String, String> untested = codes();
        untested.entrySet().removeIf(code -> Pattern.compile(
                "KL%1$s\\b|(codes::|Codes\\.)%2$s\\b".formatted(code.getKey(), code.getValue())).matcher(tests).find());
        assertEquals(Map.of(), untested, "a test must name each code, as KL123 or by its constant");
    }

    /** The name of each constant, by its number. */
    private static Map<String, String> codes() throws IOException {
        List<MatchResult> constants = new ArrayList<>();
        NATIVE_CODE.matcher(read("translator", ".*\\.h") + read("native", ".*\\.h")).results().forEach(constants::add);
        JAVA_CODE.matcher(read("java/src", ".*Codes\\.java")).results().forEach(constants::add);
        Map<String, String> codes = new TreeMap<>();
        for (MatchResult constant : constants) {
            assertFalse(codes.containsKey(constant.group(2)), constant.group() + " takes another's number");
            codes.put(constant.group(2), constant.group(1));
        }
        return codes;
    }

    private static String read(String folder, String names) throws IOException {
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
            for (Path file : files.filter(path -> path.getFileName().toString().matches(names)).toList()) {
                text.append(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return text.toString();
    }
}
