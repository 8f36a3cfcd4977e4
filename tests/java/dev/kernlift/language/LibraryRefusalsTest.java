package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call into a library is refused soon, and by the name that the user wrote. */
class LibraryRefusalsTest {
    @TempDir
    Path folder;

    private static void assertBlames(String call, String remedy, IntUnaryOperator body) {
        int[] out = new int[4];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                out[getGlobalId()] = body.applyAsInt(getGlobalId());
            }
        };
        Diagnostic refusal = OnDevice.refusal(kernel, Range.create(out.length)).get(0);
        assertTrue(refusal.cause().startsWith(call + " cannot run on a device"), refusal.cause());
        assertContains(refusal.remedy(), remedy);
        assertLacks(refusal.remedy(), "execute()");
        assertEquals("LibraryRefusalsTest.java", refusal.path().get(0).getFileName());
    }

    @Test
    void theCallThatWasWrittenComesFirst() {
        BigDecimal[] prices = {BigDecimal.ONE, new BigDecimal("2.50")};
        LocalDate day = LocalDate.of(2020, 2, 28);
        Pattern digits = Pattern.compile("[0-9]+");
        assertBlames("BigDecimal.compareTo()", "cents", i -> prices[i & 1].compareTo(prices[0]));
        assertBlames("LocalDate.plusDays()", "toEpochDay()", i -> day.plusDays(i).getDayOfMonth());
        assertBlames("Pattern.matcher()", "indexOf()", i -> digits.matcher("12").groupCount() + i);
    }

    /** Each of 25 layers calls the next with two kinds of function, which makes 33 million kinds in the end. */
    private static String layers(String firstLine) {
        return IntStream.range(0, 25).mapToObj(n -> """
                static int layer%d(java.util.function.IntUnaryOperator f) {
                    return layer%d(x -> f.applyAsInt(x) + 1) + layer%<d(x -> f.applyAsInt(x) * 3);
                }
                """.formatted(n, n + 1)).collect(Collectors.joining("", "class Layers extends com.aparapi.Kernel {", """
                static int layer25(java.util.function.IntUnaryOperator f) {
                    return f.applyAsInt(7);
                }
                final int[] cells = new int[8];
                public void run() {
                    if (cells[getGlobalId()] == -1) {
                        %s
                        cells[0] = layer0(x -> x + cells[1]);
                    }
                }
                public static void main(String[] arguments) {
                    Layers kernel = new Layers();
                    kernel.execute(8);
                    dev.kernlift.Kernlift.lastExecution(kernel).get().diagnostics()
                            .forEach(each -> System.out.print("KL" + each.code()));
                }
                }
                """.formatted(firstLine)));
    }

    /** The caps on processor time and on private memory are far above what it needs, and far below what all would cost. */
    @ParameterizedTest
    @CsvSource({"Thread.yield();, KL104KL117", ";, KL116"})
    void translationEndsWithinItsBudget(String firstLine, String codes) throws IOException {
        Path source = Files.writeString(folder.resolve("Layers.java"), layers(firstLine));
        ChildJvm capped = new ChildJvm(folder).option("-Xmx128m").through("prlimit", "--cpu=60", "--data=2147483648");
        assertEquals(codes, capped.start(List.of("-cp", ChildJvm.jar().toString(), source.toString())).successfulOut());
    }
}
