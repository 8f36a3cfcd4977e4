package dev.kernlift.internal.cli;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.aparapi.Kernel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainCommandTest {
    private static final String OUTER = ExplainCommandTest.class.getName();
    private static final String CLASSES = ChildJvm.locationOf(ExplainCommandTest.class).toString();
    private static final String TRAP = "test.explainRanUserCode";

    static final class Product extends Kernel {
        static {
            System.setProperty(TRAP, "yes");
        }

        float[] left;
        float[] right;
        float[] product;
        int inner;
        int columns;
        float scale;
        boolean negate;

        @Override
        public void run() {
            int row = getGlobalId(0);
            int column = getGlobalId(1);
            float sum = 0;
            for (int k = 0; k < inner; k++) {
                sum += left[row * inner + k] * right[k * columns + column];
            }
            product[row * columns + column] = (negate ? -sum : sum) * scale;
        }
    }

    static final class Talker extends Kernel {
        @Override
        public void run() {
            System.gc();
        }
    }

    static final class Delegator extends Kernel {
        int[] out;
        IntSupplier source;

        @Override
        public void run() {
            out[0] = source.getAsInt();
        }
    }

    static final class Counting extends Kernel {
        AtomicInteger count;
        float[] total;

        @Override
        public void run() {
            total[0] += count.incrementAndGet();
        }
    }

    static final class Chore implements Runnable {
        @Override
        public void run() {
        }
    }

    abstract static class Base extends Kernel {
    }

    private static String explain(int exitCode, String name, String... flags) {
        List<String> line = new ArrayList<>(List.of("explain", name, "--class-path", CLASSES, "--device", "none"));
        line.addAll(List.of(flags));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(bytes, true, StandardCharsets.UTF_8);
        int actual = Main.run(line, out, out);
        assertEquals(exitCode, actual, () -> bytes.toString(StandardCharsets.UTF_8));
        return bytes.toString(StandardCharsets.UTF_8);
    }

    @Test
    void itStatesItsAssumptionsAndRunsNoneOfTheCode() {
        assertContains(explain(0, OUTER + ".Product"), "512x512", "left.length     262144", "negate          false",
                "range proof: applied", "left (float[262144]): all to the device, nothing back",
                "Remaining checks:\n  none", "kernel void", "Product.run(ExplainCommandTest.java:");
        assertNull(System.getProperty(TRAP));
    }

    @Test
    void flagsChangeTheLaunch() {
        String out = explain(0, " " + OUTER.replace('.', '/') + "$Product.class", "--RANGE= 64 X 32",
                "--device", "None", "--set", "inner=1_000, scale=0.5f", "--set=negate=TRUE", "--passes", "3",
                "--group", "8x8");
        assertContains(out, "a typical GPU", "64x32", "8x8", "inner           1_000", "passes          3",
                "ArrayIndexOutOfBoundsException at");
    }

    @Test
    void jsonHasTheSameFacts() {
        assertContains(explain(0, OUTER + "$Product", "--json", "--device", "none"), "\"runs\": true",
                "\"device\": null", "\"inner\": \"512\"", "\"explanation\": \"Launch: 512 x 512",
                "\"diagnostics\": []");
        assertContains(explain(1, OUTER + ".Talker", "--json"), "\"runs\": false", "\"code\": \"KL104\"",
                "\"file\": \"ExplainCommandTest.java\"");
    }

    @Test
    void whatCannotRunGivesItsDiagnostics() {
        String refused = explain(1, OUTER + ".Talker");
        assertContains(refused, "KL104", "ExplainCommandTest.java:");
        assertLacks(refused, "OpenCL C:");
        assertContains(explain(1, OUTER + ".Delegator"), "KL309", "Delegator.source", "Kernlift.explain");
        assertContains(explain(1, OUTER + ".Product", "--device", "none", "--range", "1x1",
                "--set", "inner=2000000000", "--set", "left.length=2000000000"), "KL154", "KL171");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "--range|0x4|one to three sizes",
        "--range|1x2x3x4|one to three sizes",
        "--range|99999999999|one to three sizes",
        "--group|7x7|do not divide",
        "--passes|2x2|a whole number",
        "--set|inner|NAME=VALUE",
        "--set|inner=1.5|inner must be a whole number",
        "--set|left.length=-1|from 0 to",
        "--set|negate=perhaps|true or false",
        "--set|iner=1|no value named iner; it uses",
        "--device|toaster|no device matches \"toaster\"",
    })
    void aMistakeIsNamed(String flag, String value, String message) {
        assertContains(explain(2, OUTER + ".Product", flag, value), message);
    }

    @Test
    void aMissingClassOrFolderIsNamed() {
        assertContains(explain(2, "org.example.Absent"), "no class org.example.Absent", "full name");
        assertContains(explain(2, "Absent", "-cp", "no such folder"), "no such folder does not exist");
    }

    @Test
    void aClassThatIsNoKernelIsNamed() {
        assertContains(explain(2, OUTER), "does not extend Kernel", "Outer.Worker");
        assertContains(explain(2, OUTER + ".Chore"), "does not extend Kernel");
        assertContains(explain(2, OUTER + ".Base"), "Base is abstract");
    }

    @Test
    void aClassPathThatEndsInsideThePackageIsNamed() {
        assertContains(explain(2, "ExplainCommandTest.Product", "-cp", CLASSES + "/dev/kernlift/internal/cli"),
                "holds the class " + OUTER + "$Product; give that name");
    }

    @Test
    void aDriverThatCrashesIsNamedAndAWorkingOneIsUsed(@TempDir Path folder) {
        String[] line = {"explain", OUTER + ".Product", "-cp", CLASSES};
        FakeDriver crashing = new FakeDriver(folder, "libcrashing.so").crashAt("clGetPlatformIDs");
        assertContains(new ChildJvm(folder).drivers(crashing).runJar(line).successfulOut(), "on a typical GPU",
                "kernel void", "KL240");
        FakeDriver working = new FakeDriver(folder).platform("Sound").gpu("Worker");
        assertContains(new ChildJvm(folder).drivers(working).runJar(line).successfulOut(), "Product on Worker");
    }

    /** Explains, and then says whether its process has a driver. */
    static final class Observed {
        public static void main(String[] line) throws IOException {
            Main.run(List.of(line), System.out, System.err);
            System.out.print("loaded: " + Files.readString(Path.of("/proc/self/maps")).contains("libfake"));
        }
    }

    @Test
    void itPlansForTheDevicesLimitsWithoutLoadingItsDriver(@TempDir Path folder) {
        FakeDriver small = new FakeDriver(folder).platform("Sound").gpu("Small").maxBufferBytes(1024);
        assertContains(new ChildJvm(folder).drivers(small).run(Observed.class, "explain", OUTER + ".Counting", "-cp",
                CLASSES, "--set", "total.length=1000").successfulOut(),
                "Counting on Small", "Slices: ", "loaded: false");
    }

    @Test
    void aLoneAtomicIsOneNumberAndARaceIsShown() {
        String out = explain(0, OUTER + ".Counting", "--range", "1000000000", "--set", "total.length=1");
        assertContains(out, "count.value (int[1])", "warning[KL120]");
        assertLacks(out, "count.value.count");
    }

    @Test
    void itWorksFromTheJarWithNoOpenCl(@TempDir Path folder) {
        assertContains(new ChildJvm(folder).withoutOpenCl().runJar("explain", OUTER + ".Product", "-cp", CLASSES)
                .successfulOut(), "a typical GPU", "tiling: applied", "kernel void");
    }
}
