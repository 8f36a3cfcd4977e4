package dev.kernlift.codegen;

import static dev.kernlift.testing.OnDevice.assertSameAsJava;
import static dev.kernlift.testing.OnDevice.fault;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One item's fault, anywhere among barriers, gives Java's exception and never a hang. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BarrierFaultTest {
    private static final int ITEMS = 64;
    private static final int GROUP = 16;
    private static final Range RANGE = Range.create(ITEMS, GROUP);

    static final class Reduction extends Kernel {
        final int[] indexes = IntStream.range(0, ITEMS).map(i -> i * 7 % ITEMS).toArray();
        final int[] values = IntStream.range(0, ITEMS).map(i -> i * i).toArray();
        final int[] divisors = IntStream.range(0, ITEMS).map(i -> 1 + i % 3).toArray();
        final int[] sums = new int[ITEMS / GROUP];
        @Local
        final int[] tile = new int[GROUP];
        int failingStride;
        int shift;

        @Override
        public void run() {
            int lane = getLocalId();
            tile[lane] = values[indexes[getGlobalId()]];
            for (int stride = GROUP / 2; stride > 0; stride /= 2) {
                step(lane, stride);
            }
            if (lane == 0) {
                sums[getGroupId() + shift] = tile[0];
            }
        }

        void step(int lane, int stride) {
            localBarrier();
            if (lane < stride) {
                tile[lane] += tile[lane + stride] / divisors[getGlobalId()];
            }
            if (stride == failingStride && getGlobalId() == 37) {
                throw new IllegalStateException("stride " + stride);
            }
        }
    }

    private static List<String> methodsOf(Throwable thrown, int count) {
        return Arrays.stream(thrown.getStackTrace()).limit(count).map(StackTraceElement::getMethodName).toList();
    }

    @Test
    void withoutAFaultTheChecksChangeNothing() {
        assertSameAsJava(Reduction::new, RANGE);
    }

    @Test
    void beforeTheFirstBarrier() {
        Reduction kernel = new Reduction();
        kernel.indexes[GROUP] = 99;
        Throwable thrown = assertInstanceOf(ArrayIndexOutOfBoundsException.class, fault(kernel, RANGE));
        assertEquals("Index 99 out of bounds for length 64", thrown.getMessage());
    }

    @Test
    void inEveryItemThatTakesABranch() {
        Reduction kernel = new Reduction();
        Arrays.fill(kernel.divisors, 0);
        Throwable thrown = assertInstanceOf(ArithmeticException.class, fault(kernel, RANGE));
        assertEquals(List.of("step", "run"), methodsOf(thrown, 2));
    }

    @Test
    void inAnyPassOfTheLoop() {
        for (int stride = 1; stride < GROUP; stride *= 2) {
            Reduction kernel = new Reduction();
            kernel.failingStride = stride;
            Throwable thrown = assertInstanceOf(IllegalStateException.class, fault(kernel, RANGE));
            assertEquals("stride " + stride, thrown.getMessage());
        }
    }

    @Test
    void afterTheLastBarrier() {
        Reduction kernel = new Reduction();
        kernel.shift = 1;
        Throwable thrown = assertInstanceOf(ArrayIndexOutOfBoundsException.class, fault(kernel, RANGE));
        assertEquals("Index 4 out of bounds for length 4", thrown.getMessage());
    }
}
