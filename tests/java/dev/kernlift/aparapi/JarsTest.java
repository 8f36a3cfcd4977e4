package dev.kernlift.aparapi;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two jars as programs see them. */
class JarsTest {
    private static final Path LIST = Path.of(System.getProperty("test.root"), "java", "signatures.txt");
    private static final Path AMD_JAR = ChildJvm.jar().resolveSibling("kernlift-amd.jar");
    private static final String MATMUL = """
            import com.amd.aparapi.Kernel;
            import com.amd.aparapi.Range;
            import com.amd.aparapi.device.Device;
            import com.amd.aparapi.exception.DeprecatedException;

            public class Matmul extends Kernel {
                final int rows = 33, inner = 70, columns = 19;
                final float[] a = new float[rows * inner], b = new float[inner * columns];
                final float[] c = new float[rows * columns];

                float cell(int i, int j) {
                    float value = 0;
                    for (int k = 0; k < inner; k++) value += a[k + i * inner] * b[k * columns + j];
                    return value;
                }

                public void run() {
                    c[getGlobalId(0) * columns + getGlobalId(1)] = tanh(cell(getGlobalId(0), getGlobalId(1)));
                }

                // Kernel had neither of these when such programs were written. Later ones use its mad and popcount.
                private float tanh(float x) { return mad(x, popcount(7), log2(8)) / (1 + abs(x)); }

                static int log2(int x) { return 31 - Integer.numberOfLeadingZeros(x); }

                static class Barriers extends Kernel {
                    public void run() {
                        try { globalBarrier(); } catch (DeprecatedException e) { e.printStackTrace(); }
                        globalBarrier();
                    }
                }

                public static void main(String[] arguments) {
                    Matmul m = new Matmul();
                    java.util.Random random = new java.util.Random(1);
                    for (int i = 0; i < m.a.length; i++) m.a[i] = random.nextFloat() - 0.5f;
                    for (int i = 0; i < m.b.length; i++) m.b[i] = random.nextFloat() - 0.5f;
                    m.execute(Range.create2D(m.rows, m.columns));
                    int wrong = 0;
                    for (int i = 0; i < m.c.length; i++)
                        if (m.c[i] != m.tanh(m.cell(i / m.columns, i % m.columns))) wrong++;
                    Device device = m.getTargetDevice();
                    System.out.print(m.getExecutionMode() + " " + device.getClass().getName() + " wrong=" + wrong);
                }
            }
            """;

    private static void assertListed(List<String> listed, List<String> found) {
        for (int line = 0; line < Math.min(listed.size(), found.size()); line++) {
            assertEquals(listed.get(line), found.get(line), "line " + (line + 1) + " of " + LIST
                    + "; a signature may be added, with TEST_UPDATE_SIGNATURES=1, but never changed or removed");
        }
        assertEquals(listed.size(), found.size());
    }

    @Test
    void theJarHasTheCommittedSignatures() throws Exception {
        List<String> found = Signatures.of(ChildJvm.jar());
        if (System.getenv("TEST_UPDATE_SIGNATURES") != null) {
            Files.write(LIST, found);
        }
        assertListed(Files.readAllLines(LIST), found);
    }

    @Test
    void theAmdJarHasTheSameUnderItsOwnName() throws Exception {
        assertListed(Files.readAllLines(LIST).stream().map(line -> line.replace("com.aparapi", "com.amd.aparapi")
                .replace("AparapiException (Exception)", "AparapiException (RuntimeException)")).toList(),
                Signatures.of(AMD_JAR).stream().filter(line -> !line.endsWith(", Void[])")).toList());
    }

    /** What the rules achieve is tried by tests/shrinkers/run.sh. */
    @ParameterizedTest
    @ValueSource(strings = {"proguard", "com.android.tools/proguard", "com.android.tools/r8"})
    void eachJarHasRulesForShrinkersUnderItsOwnName(String folder) throws IOException {
        String rules = read(ChildJvm.jar(), "META-INF/" + folder + "/kernlift.pro");
        assertContains(rules, "@com.aparapi.Kernel$Local <fields>;");
        assertEquals(rules.replace("com.aparapi", "com.amd.aparapi"),
                read(AMD_JAR, "META-INF/" + folder + "/kernlift.pro"));
    }

    private static String read(Path jar, String entry) throws IOException {
        try (FileSystem entries = FileSystems.newFileSystem(jar)) {
            return Files.readString(entries.getPath(entry));
        }
    }

    @Test
    void anOldMatmulRecompilesAndRunsUnderItsOwnProperties(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Matmul.java"), MATMUL);
        assertEquals(0, ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-cp", AMD_JAR.toString(), source.toString()));
        List<String> launch = List.of("-cp", AMD_JAR + File.pathSeparator + folder, "Matmul");
        ChildJvm jvm = new ChildJvm(folder).property("com.aparapi.executionMode", "SEQ");
        assertEquals("AUTO com.amd.aparapi.device.OpenCLDevice wrong=0", jvm.start(launch).successfulOut());
        assertEquals("JTP com.amd.aparapi.device.JavaDevice wrong=0",
                jvm.property("com.amd.aparapi.executionMode", "jtp").start(launch).successfulOut());
    }
}
