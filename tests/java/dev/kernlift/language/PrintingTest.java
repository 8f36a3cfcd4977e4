package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Formattable;
import java.util.Formatter;
import java.util.IllegalFormatConversionException;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a work item prints on a device comes out as Java prints it. */
class PrintingTest {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final PrintStream out = new PrintStream(bytes, false, StandardCharsets.UTF_8);

    enum Side { LEFT, RIGHT }

    record Cell(int row, float value) {}

    private String takeOutput() {
        String text = bytes.toString(StandardCharsets.UTF_8);
        bytes.reset();
        return text;
    }

    private static void assertRanOnDevice(boolean expected) {
        assertEquals(expected, Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @Test
    void everyKindOfValueComesOutInTheOrderOfPassesAndItems() {
        class Talker extends Kernel {
            private final String[] names = {"zero", null, "größer \" %d \\ \0 \ud83d\ude00"};
            private final String pattern = "%2$-6s|%1$+08d|%3$b%n";

            void talk(int i) {
                out.print(i - 3);
                out.print((char) ('α' + i));
                out.print(Long.MIN_VALUE / (i + 1));
                out.print(i % 2 == 0);
                out.print(-1f / i);
                out.println(i / 7.0);
                out.println();
                out.println(names[i % 3]);
                out.println(i % 4 == 0 ? null : i % 4 == 1 ? new Cell(i, -0f) : i % 4 == 2 ? Side.LEFT : (byte) -i);
                out.println(i + " " + -i + " " + i * 0.1f + i + i + i + i + i + i + (long) i * -i
                        + names[0].substring(i % 3));
                out.printf(Locale.GERMANY, "%,.2f %x %c %s %5s %e%n",
                        i * 999.5, (short) -i, 'x', Side.RIGHT, i, 1f * i);
                out.format(pattern, i, names[i % 3], i > 2).flush();
                out.println(String.format("%d %.1f %d %c %b %x", i, 0.25 * i, 1L << i, 'c', true, -i));
            }

            @Override
            public void run() {
                talk((getPassId() * 3 + getGlobalId(1)) * 5 + getGlobalId(0));
            }
        }

        Talker talker = new Talker();
        IntStream.range(0, 30).forEach(talker::talk);
        String expected = takeOutput();
        OnDevice.execute(talker, Range.create2D(5, 3), 2);
        assertEquals(expected, takeOutput());
    }

    @Test
    void whatComesBeforeABarrierComesOutBeforeWhatFollowsIt() {
        OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                out.print('a');
                localBarrier();
                out.print('b');
            }
        }, Range.create(4, 4));
        assertEquals("aaaabbbb", takeOutput());
    }

    @Test
    void whatAnItemPrintsBeforeItThrowsComesOut() {
        Throwable thrown = OnDevice.fault(new Kernel() {
            @Override
            public void run() {
                if (getGlobalId() == 9) {
                    out.print("before");
                    out.print(1 / (getGlobalSize() - 16));
                }
            }
        }, Range.create(16));
        assertEquals(ArithmeticException.class, thrown.getClass());
        assertEquals("before", takeOutput());
    }

    @Test
    void aLaunchThatOutgrowsItsLogPrintsEverythingAndCountsOnce() {
        for (int count : new int[] {65_536, 65_537, 1_000_000, 3}) {
            int[] calls = new int[count];
            int[] resident = new int[count];
            try (Resident kept = Resident.of(resident)) {
                Parallel.forEach(count, i -> resident[i] = i);
                Parallel.forEach(count, i -> out.println(resident[i]++ + calls[i]++));
                assertRanOnDevice(true);
                assertEquals(List.of(), Kernlift.lastExecution().orElseThrow().diagnostics());
                kept.fetch();
            }
            assertArrayEquals(IntStream.range(0, count).toArray(),
                    takeOutput().lines().mapToInt(Integer::parseInt).toArray());
            assertArrayEquals(IntStream.rangeClosed(1, count).toArray(), resident);
            assertEquals(count, Arrays.stream(calls).sum());
        }
    }

    @Test
    @FallsBack
    void aBadFormatAfterMuchOutputStillThrows() {
        int count = 200_000;
        assertThrows(IllegalFormatConversionException.class, () -> Parallel.forEach(count, i -> {
            out.println(i);
            if (i == count - 1) {
                out.printf("%d", 1.5f);
            }
        }));
        assertRanOnDevice(false);
    }

    @Test
    @FallsBack
    void aLaunchThatPrintsPastTheLimitRunsInJava() {
        LongAdder lines = new LongAdder();
        PrintStream counter = new PrintStream(bytes) {
            @Override
            public void println(int value) {
                lines.increment();
            }
        };
        for (int each : new int[] {16_385, 1}) {
            int[] calls = new int[1024];
            Parallel.forEach(calls.length, i -> {
                calls[i]++;
                for (int line = 0; line < each; line++) {
                    counter.println(line);
                }
            });
            assertRanOnDevice(each == 1);
            List<Diagnostic> reasons = Kernlift.lastExecution().orElseThrow().diagnostics();
            assertEquals(each == 1 ? List.of() : List.of("KL128"),
                    reasons.stream().map(reason -> "KL" + reason.code()).toList());
            assertEquals(1024L * each, lines.sumThenReset());
            assertEquals(1024, Arrays.stream(calls).sum());
        }
    }

    @Test
    @FallsBack
    void aFormattableFormatsItself() {
        Formattable self = new Formattable() {
            @Override
            public void formatTo(Formatter formatter, int flags, int width, int precision) {
                formatter.format("formatted");
            }

            @Override
            public String toString() {
                return "plain";
            }
        };
        for (IntConsumer print : List.<IntConsumer>of(
                i -> out.printf("%s %d", self, i), i -> out.print(String.format("%s %d", self, i)))) {
            Parallel.forEach(1, print);
            assertRanOnDevice(false);
            assertEquals("formatted 0", takeOutput());
        }
    }

    @Test
    @FallsBack
    void aLaunchWithABadFormatLeavesNoTraceInAResidentArray() {
        int[] calls = new int[3];
        try (Resident kept = Resident.of(calls)) {
            for (int first : new int[] {'x', -1}) {
                Parallel.forEach(3, i -> {
                    try {
                        calls[i]++;
                        out.printf("%c", first + i);
                        calls[i] += 10;
                    } catch (IllegalFormatException e) {
                        calls[i] += 100;
                    }
                });
                assertRanOnDevice(first > 0);
            }
            kept.fetch();
        }
        assertArrayEquals(new int[] {112, 22, 22}, calls);
    }

    @Test
    void aBatchPrintsInTheOrderOfItsCode() {
        int[] cells = new int[3];
        Parallel.batch(() -> {
            for (int round = 0; round < 3; round++) {
                Parallel.forEach(3, i -> cells[i] += i);
                Parallel.forEach(3, i -> out.print(cells[i]));
                out.print('|');
            }
            Parallel.forEach(2, out::print);
        });
        assertRanOnDevice(true);
        assertEquals("012|024|036|01", takeOutput());
    }

    @Test
    @FallsBack
    void aBadFormatThrowsJavasException() {
        int[] reached = new int[1];
        assertThrows(IllegalFormatConversionException.class, () -> Parallel.forEach(1, i -> {
            out.printf("up to %d", 0.5f * i);
            reached[0] = 1;
        }));
        assertEquals("up to 0", takeOutput() + reached[0]);
        Diagnostic reason = Kernlift.lastExecution().orElseThrow().diagnostics().get(0);
        assertEquals("KL127", "KL" + reason.code());
        assertContains(reason.cause(), "d != java.lang.Float");
    }

    private void assertCaughtInJava(IntConsumer print) {
        int[] steps = new int[3];
        Parallel.forEach(3, i -> {
            try {
                print.accept(i);
                steps[i] = 1;
            } catch (IllegalFormatException e) {
                steps[i] = -1;
            }
        });
        assertArrayEquals(new int[] {1, 1, -1}, steps);
        assertRanOnDevice(false);
    }

    @Test
    @FallsBack
    void aFormatThatFailsForOneItemThrowsInThatItem() {
        String[] formats = {"%s", "%d", "%f"};
        for (IntConsumer print : List.<IntConsumer>of(
                i -> out.printf("%c", 65 - 50 * i),
                i -> out.printf(formats[i], i),
                i -> out.printf("%" + (2 - i) + "d", i),
                i -> out.printf(i < 2 ? "%d" : "%f", i),
                i -> out.printf("%d", i < 2 ? (Object) i : "two"))) {
            assertCaughtInJava(print);
            assertEquals(127, Kernlift.lastExecution().orElseThrow().diagnostics().get(0).code());
        }
        assertCaughtInJava(i -> String.format("%c", 65 - 50 * i));
        assertCaughtInJava(i -> out.print(i < 2 ? "" : String.format("%.2d", i)));
        assertCaughtInJava(i -> out.print(i < 2 ? "" : String.format("%-d", i)));
    }

    @Test
    void nullIsFormattedAsJavaDoes() {
        IntConsumer print = i -> {
            Integer count = i == 0 ? null : Integer.valueOf(i);
            Double share = i == 0 ? null : Double.valueOf(0.5);
            out.print(String.format("%b|%6d|%-5X|%.2f|", count, count, count, share));
        };
        Parallel.forEach(2, print);
        assertRanOnDevice(true);
        String printed = takeOutput();
        IntStream.range(0, 2).forEach(print);
        assertEquals(takeOutput(), printed);
    }

    @Test
    void aFormatMayBeComputedOrPicked() {
        String[] formats = {"%s", "%d|"};
        Parallel.forEach(2, i -> {
            out.printf("%" + (i + 2) + "d|", i);
            out.printf(formats[i], i);
        });
        assertRanOnDevice(true);
        assertEquals(" 0|0  1|1|", takeOutput());
    }

    @Test
    void textMayBeFormattedWithFlags() {
        Parallel.forEach(2, i -> {
            out.print(String.format("%-3d|%+05d|%(,9.1f|%#x|", i, i, -1.5 * i, i));
        });
        assertRanOnDevice(true);
        assertEquals(String.format("0  |+0000|%(,9.1f|0x0|1  |+0001|%(,9.1f|0x1|", -0.0, -1.5), takeOutput());
    }

    @Test
    @FallsBack
    void conversionsThatTextCannotStandForRunInJava() {
        int[] length = new int[1];
        Parallel.forEach(1, i -> length[i] = String.format("%b", "abcdefg").length());
        assertEquals(4, length[0]);
        assertThrows(IllegalFormatConversionException.class,
                () -> Parallel.forEach(1, i -> length[i] = String.format("%d", i + 0.5).length()));
        Parallel.forEach(1, i -> out.printf("%1$h", new Cell(i, 1)));
        assertEquals(Integer.toHexString(new Cell(0, 1).hashCode()), takeOutput());
    }

    @Test
    void aBatchSaysWhyItDoesNotQueueALaunchThatPrintsOrRecurses() {
        int[] depths = new int[4];
        assertContains(Kernlift.explain(() -> Parallel.batch(() -> {
            Parallel.forEach(1, out::print);
            Parallel.forEach(depths.length, i -> depths[i] = depth(i));
        })), "it prints", "it recurses");
    }

    private static int depth(int n) {
        return n == 0 ? 0 : 1 + depth(n - 1);
    }

    private static int countDown(PrintStream stream, int n) {
        if (n % 1000 == 0) {
            stream.print(n + " ");
        }
        return n == 0 ? 0 : 1 + countDown(stream, n - 1);
    }

    @Test
    @FallsBack
    void aLaunchThatStartsAgainInJavaPrintsOnce() {
        Parallel.forEach(1, i -> countDown(out, 1000 + i));
        assertRanOnDevice(true);
        assertEquals("1000 0 ", takeOutput());
        Parallel.forEach(1, i -> countDown(out, 2000 + i));
        assertRanOnDevice(false);
        assertEquals("2000 1000 0 ", takeOutput());
    }

    /** Prints from a launch that is too large for the device, and then fails each call of the driver in turn. */
    static final class Failing {
        private Failing() {
        }

        private static String play(int[] values) {
            PrintStream original = System.out;
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            System.setOut(new PrintStream(printed));
            Parallel.forEach(values.length, i -> {
                values[i] = i;
                if (i == 1 || i == values.length - 1) {
                    System.out.print(i + ";");
                }
            });
            System.setOut(original);
            return Arrays.stream(printed.toString().split(";")).sorted().collect(Collectors.joining(" ")) + " "
                    + (values[values.length - 1] == values.length - 1) + " "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl();
        }

        public static void main(String[] arguments) {
            System.out.println(play(new int[3_000_000]));
            FakeCounters driver = FakeCounters.ofThisJvm();
            play(new int[8]);
            long failures = -1;
            for (int nth = 1; failures != driver.failures(); nth++) {
                failures = driver.failures();
                driver.failFromCall(nth, FakeDriver.OUT_OF_RESOURCES);
                System.out.println(play(new int[8]));
                driver.stopFailing();
            }
        }
    }

    @Test
    @FallsBack
    void aLaunchPrintsOnceWhereverItsDeviceFails(@TempDir Path folder) {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Small").maxBufferBytes(4 << 20);
        List<String> lines = new ChildJvm(folder).drivers(driver).run(Failing.class).successfulOut().lines().toList();
        assertEquals(List.of("1 2999999 true false", "1 7 true false", "1 7 true true"),
                lines.stream().distinct().toList());
        assertTrue(lines.size() > 6, lines.toString());
    }
}
