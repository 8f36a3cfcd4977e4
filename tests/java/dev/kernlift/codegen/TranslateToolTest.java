package dev.kernlift.codegen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kernlift-translate} on classes, whose objects it supposes from their declared types. */
class TranslateToolTest {
    @TempDir
    static Path platform;

    static final class Link {
        float weight;
        Link next;
    }

    static final class Weights extends Kernel {
        float[][] rows;
        Link first;

        @Override
        public void run() {
            rows[getGlobalId()][0] = first.weight * first.next.next.weight;
        }
    }

    static final class Mapping extends Kernel {
        int[] data;
        IntUnaryOperator function;

        @Override
        public void run() {
            data[getGlobalId()] = function.applyAsInt(1);
        }
    }

    @BeforeAll
    static void extractPlatformClasses() throws IOException {
        for (String name : new String[] {"java/lang", "java/util/function", "java/io"}) {
            Path folder = Files.createDirectories(platform.resolve(name));
            try (DirectoryStream<Path> classes =
                    Files.newDirectoryStream(Path.of(URI.create("jrt:/java.base/" + name)), "*.class")) {
                for (Path file : classes) {
                    Files.write(folder.resolve(file.getFileName().toString()), Files.readAllBytes(file));
                }
            }
        }
    }

    private static Path folderOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private static String translate(int status, String option, Path classes, String name) throws Exception {
        Path tool = Path.of(System.getProperty("test.nativeDir"), "translator", "kernlift-translate");
        String classPath = "--class-path=" + classes + ":" + folderOf(Kernel.class) + ":" + platform;
        Process process =
                new ProcessBuilder(tool.toString(), option, classPath, name).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(status, process.waitFor(), output);
        return output;
    }

    private static void assertPrints(String expected, int status, String option, String name) throws Exception {
        String output = translate(status, option, folderOf(Weights.class), name);
        assertTrue(output.contains(expected), output);
    }

    /** With UPDATE_GOLDEN set, it rewrites the file. Line numbers in the JDK are left out, since they vary. */
    private static void assertGolden(String printed, Path file) throws IOException {
        String text = printed.replaceAll("(location \\S+ \"java\\..*\\.java\") \\d+", "$1 0");
        if (System.getenv("UPDATE_GOLDEN") != null) {
            Files.writeString(file, text);
        }
        assertEquals(Files.readString(file), text, file.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"Loops", "Shapes", "Handlers", "Closures"})
    void liftsAndLowersAsTheGoldenFilesHaveIt(String name, @TempDir Path classes) throws Exception {
        Path folder = Path.of(System.getProperty("test.root"), "tests/translator/lower");
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, "--release", "11", "-proc:none",
                "-cp", folderOf(Kernel.class).toString(), "-d", classes.toString(),
                folder.resolve(name + ".java").toString()));
        assertGolden(translate(0, "--lift=run", classes, name), folder.resolve(name + ".lifted.kir"));
        assertGolden(translate(0, "--passes=", classes, name), folder.resolve(name + ".lowered.kir"));
    }

    @Test
    void printsIrAndOpenCl() throws Exception {
        assertPrints("scalar @first.weight float", 0, "--passes=simplify", Weights.class.getName());
        assertPrints("first_weight_ * first_weight_", 0, "--opencl", Weights.class.getName());
    }

    @Test
    void namesAFieldThatOnlyAnObjectCanDecide() throws Exception {
        assertPrints("run-time object in TranslateToolTest$Mapping.function", 1, "--opencl",
                Mapping.class.getName());
    }

    @Test
    void namesAMissingClass() throws Exception {
        assertPrints("no.Such", 1, "--opencl", "no.Such");
        assertPrints("no.Such", 1, "--lift=run", "no.Such");
        assertPrints("no code for a method 'walk'", 1, "--lift=walk", Weights.class.getName());
    }
}
