package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntFunction;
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

    /** Each of 25 layers calls the next with one more function, of two kinds. That makes 33 million lists of them. */
    private static String layers(String firstLine) {
        IntFunction<String> functions = count -> IntStream.range(0, count)
                .mapToObj(n -> ", java.util.function.IntUnaryOperator f" + n).collect(Collectors.joining());
        String layers = IntStream.range(0, 25).mapToObj(n -> """
                static int layer%d(int value%s) {
                    return layer%d(value + 1%s, x -> x + 1) + layer%3$d(value%4$s, x -> x * 3);
                }
                """.formatted(n, functions.apply(n), n + 1, functions.apply(n).replaceAll(" java\\S+", "")))
                .collect(Collectors.joining());
        return """
                class Layers extends com.aparapi.Kernel {
                %s
                static int layer25(int value%s) {
                    return f0.applyAsInt(value);
                }
                final int[] cells = new int[8];
                public void run() {
                    if (cells[getGlobalId()] == -1) {
                        %s
                        cells[0] = layer0(cells[1]);
                    }
                }
                public static void main(String[] arguments) {
                    Layers kernel = new Layers();
                    kernel.execute(8);
                    dev.kernlift.Kernlift.lastExecution(kernel).get().diagnostics()
                            .forEach(each -> System.out.print("KL" + each.code()));
                }
                }
                """.formatted(layers, functions.apply(25), firstLine);
    }

    /** The caps on time and memory are far above what it needs, and far below what all the layers would cost. */
    @ParameterizedTest
    @CsvSource({"Thread.yield();, KL104KL117", ";, KL116"})
    @FallsBack
    void translationEndsWithinItsBudget(String firstLine, String codes) throws IOException {
        Path source = Files.writeString(folder.resolve("Layers.java"), layers(firstLine));
        ChildJvm capped = new ChildJvm(folder).option("-Xmx128m").through("prlimit", "--cpu=60", "--data=2147483648");
        assertEquals(codes, capped.start(List.of("-cp", ChildJvm.jar().toString(), source.toString())).successfulOut());
    }
}
