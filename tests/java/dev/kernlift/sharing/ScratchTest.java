package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A CPU's driver keeps the private arrays of a whole group on one thread's stack, and dies if they do not fit. */
class ScratchTest {
    @TempDir
    Path folder;

    /** The child JVM. */
    static class Unobserved extends Kernel {
        static final int INTS = 2000;

        final int[] out = new int[8192];

        void pause() {
        }

        int id() {
            return getGlobalId();
        }

        @Override
        public void run() {
            int i = id();
            int[] scratch = new int[INTS];
            for (int k = 0; k < INTS; k++) {
                scratch[(k * 7 + i) % INTS] = k;
            }
            pause();
            out[i] = scratch[(21 + i) % INTS];
        }

        private static void report(Unobserved kernel, Range range) {
            kernel.execute(range);
            var record = Kernlift.lastExecution(kernel).orElseThrow();
            System.out.println(IntStream.of(kernel.out).allMatch(value -> value == 3) + " "
                    + (record.ranOn().orElseThrow().place().isOpenCl() ? "device"
                            : "KL" + record.diagnostics().get(0).code()));
        }

        public static void main(String[] arguments) {
            report(new Unobserved(), Range.create(8192));
            report(new Unobserved(), Range.create(8192, 4096));
            report(new Grouped(), Range.create(8192));
            report(new Grouped(), Range.create(8192, 4096));
            report(new Synchronised(), Range.create(8192, 64));
            report(new Synchronised(), Range.create(8192, 2048));
        }
    }

    static class Grouped extends Unobserved {
        @Override
        int id() {
            return getGroupId() * getLocalSize() + getLocalId();
        }
    }

    static final class Synchronised extends Grouped {
        @Override
        void pause() {
            localBarrier();
        }
    }

    @Test
    @FallsBack
    void groupsShrinkWhereTheyMayAndAreRefusedWhereNot() {
        assertEquals("true device\n".repeat(3) + "true KL155\ntrue device\ntrue KL155\n",
                new ChildJvm(folder).run(Unobserved.class).successfulOut());
    }
}
