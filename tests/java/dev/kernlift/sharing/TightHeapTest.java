package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that fits its heap in plain Java does not run out of it here. */
class TightHeapTest {
    @TempDir
    Path folder;

    static final class Cell {
        private int value;
    }

    /** The child JVM. */
    static final class Cells extends Kernel {
        private final Cell[] cells = Stream.generate(Cell::new).limit(1_100_000).toArray(Cell[]::new);

        @Override
        public void run() {
            cells[getGlobalId()].value++;
        }

        public static void main(String[] arguments) {
            Cells kernel = new Cells();
            kernel.execute(kernel.cells.length);
            System.out.print(Stream.of(kernel.cells).allMatch(cell -> cell.value == 1) + " KL"
                    + Kernlift.lastExecution(kernel).orElseThrow().diagnostics().get(0).code());
        }
    }

    /** The child JVM, whose arrays take half of its heap. */
    static final class Sorting {
        private static final int SIZE = 1 << 21;

        public static void main(String[] arguments) {
            long[] keys = new long[SIZE];
            int[] values = new int[SIZE];
            // An odd factor gives each number below the size once.
            Arrays.setAll(values, i -> i * 7919 & SIZE - 1);
            Arrays.setAll(keys, i -> (long) values[i] - 1000 << 20);
            Parallel.sort(keys, values);
            System.out.print(IntStream.range(0, SIZE).allMatch(i -> values[i] == i && keys[i] == i - 1000L << 20) + " "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        }
    }

    /** The child JVM, whose heap could not hold a bit for each index. */
    static final class Filtering {
        public static void main(String[] arguments) {
            int[] indices = new int[3];
            int count = Parallel.filter(1 << 29, i -> (i & (1 << 28) - 1) == 7, indices);
            System.out.print(count + " " + Arrays.toString(indices) + " "
                    + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        }
    }

    private ChildJvm tightJvm() {
        return new ChildJvm(folder).option("-Xmx48m").option("-XX:MaxDirectMemorySize=1m");
    }

    @Test
    void aFilterNeedsNoRoomInTheHeap() {
        assertEquals("2 [7, 268435463, 0] true", tightJvm().run(Filtering.class).successfulOut());
    }

    @Test
    void aSortOnADeviceNeedsNoRoomInTheHeap() {
        assertEquals("true true", tightJvm().run(Sorting.class).successfulOut());
    }

    @Test
    @FallsBack
    void aSortInJavaNeedsNoRoomInTheHeap() {
        assertEquals("true false", tightJvm().property("kernlift.device", "java").run(Sorting.class).successfulOut());
    }

    @Test
    @FallsBack
    void withNoRoomToNumberItsObjectsAKernelRunsInJava() {
        assertEquals("true KL314", new ChildJvm(folder).option("-Xmx48m").run(Cells.class).successfulOut());
    }
}
