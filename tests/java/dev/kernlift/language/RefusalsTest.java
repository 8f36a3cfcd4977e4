package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Diagnostic;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What a device cannot run is refused line by line. A comment on each such line gives the code that it must get. */
class RefusalsTest {
    private static final boolean DEBUG = Boolean.parseBoolean("false");
    private static final long LIMIT = Long.parseLong("7");
    private static final float SCALE = Float.parseFloat("-0.5");
    private static int calls;

    static final class Node {
        private Node next;
    }

    static final class Offender extends Kernel {
        private final int[] out = new int[4];
        private final Node[] nodes = new Node[4];
        private final Node shared = new Node();
        private final Random dice = new Random(1);
        private final RuntimeException ready = new RuntimeException();
        @Local
        private final int[][] ragged = {{1}, {2, 3}};

        static native int outside(int x);

        int grow(String text, int n) {
            return n == 0 ? text.length() : 1 + grow(text + "x", n - 1); // Offender KL105
        }

        void report(int i) {
            System.out.write(i); // Offender KL104
        }

        @Override
        public void run() {
            int i = getGlobalId();
            report(i);
            out[i] = grow("", i);
            out[i] += (int) System.nanoTime(); // Offender KL104
            out[i] += dice.nextInt(6); // Offender KL125
            out[i] += outside(i); // Offender KL104
            String text = String.format("%2$d", i, i); // Offender KL104
            out[i] += text.length();
            out[i] += Arrays.stream(out).sorted().sum(); // Offender KL104
            calls++; // Offender KL107
            nodes[i] = shared; // Offender KL108
            shared.next = shared; // Offender KL108
            out[i] += Integer.valueOf(i) == Integer.valueOf(out[0]) ? 1 : 0; // Offender KL110
            out[i] += ragged[i][0]; // Offender KL112
            synchronized (this) { // Offender KL106
                out[0]++;
            }
            if (i == 3) {
                throw ready; // Offender KL110
            }
        }
    }

    static final class Chain extends Values {
        @Override
        long value(int i) {
            Node head = null;
            for (int k = 0; k < i; k++) {
                Node node = new Node(); // Chain KL109
                node.next = head;
                head = node;
            }
            int length = 0;
            for (; head != null; head = head.next) {
                length++;
            }
            return length;
        }
    }

    static final class Growing extends Values {
        @Override
        long value(int i) {
            List<Integer> list = new ArrayList<>();
            list.add(i); // Growing KL104
            return i;
        }
    }

    private static List<Diagnostic> assertRefusedAsMarked(Kernel kernel) throws IOException {
        Path source = Path.of(System.getProperty("test.root"), "tests/java/dev/kernlift/language/RefusalsTest.java");
        List<String> lines = Files.readAllLines(source);
        Pattern mark = Pattern.compile("// " + kernel.getClass().getSimpleName() + " (KL\\d+)$");
        Map<Integer, String> expected = new TreeMap<>();
        for (int i = 0; i < lines.size(); i++) {
            Matcher matcher = mark.matcher(lines.get(i));
            if (matcher.find()) {
                expected.put(i + 1, matcher.group(1));
            }
        }
        List<Diagnostic> refusals = OnDevice.refusal(kernel, Range.create(4));
        Map<Integer, String> found = new TreeMap<>();
        for (Diagnostic refusal : refusals) {
            found.put(refusal.path().get(0).getLineNumber(), "KL" + refusal.code());
            assertEquals("run", refusal.path().get(refusal.path().size() - 1).getMethodName());
            assertFalse(refusal.remedy().isBlank());
        }
        assertEquals(expected, found, refusals.toString());
        return refusals;
    }

    @Test
    void everyOffendingLineIsNamedWithItsCallPath() throws IOException {
        Diagnostic printing = assertRefusedAsMarked(new Offender()).stream()
                .filter(refusal -> refusal.cause().contains("PrintStream.write()")).findFirst().orElseThrow();
        assertEquals(List.of("report", "run"), printing.path().stream().map(StackTraceElement::getMethodName).toList());
        assertTrue(printing.remedy().contains("after the launch"), printing.remedy());
    }

    @Test
    void allocationWithoutBoundIsRefused() throws IOException {
        assertRefusedAsMarked(new Chain());
        assertRefusedAsMarked(new Growing());
    }

    private static long limit() {
        return LIMIT;
    }

    @Test
    void codeThatCannotBeReachedIsNotHeldAgainstAKernel() {
        new Values() {
            private Runnable listener;

            @Override
            long value(int i) {
                if (DEBUG || limit() / 2 > 5_000_000_000L || Math.abs(SCALE) != 0.5f) {
                    Thread.yield();
                }
                if (listener != null) {
                    listener.run();
                }
                return i;
            }
        }.verify();
    }
}
