package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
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

    @Test
    @FallsBack
    void withNoRoomToNumberItsObjectsAKernelRunsInJava() {
        assertEquals("true KL314", new ChildJvm(folder).option("-Xmx48m").run(Cells.class).successfulOut());
    }
}
