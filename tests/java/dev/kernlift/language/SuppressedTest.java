package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.OnDevice;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Suppressed exceptions reach the caller with their classes, messages and stacks, or the kernel is refused. */
class SuppressedTest {
    private static final int ITEM = 100;

    /** Its {@code close} fails in one of two ways, or not at all. */
    record Guard(int name, int way) implements AutoCloseable {
        private static final int[] TABLE = {0, 0};

        @Override
        public void close() {
            if (way + TABLE[way] == 1) {
                throw new IllegalStateException("cannot close " + name);
            }
        }
    }

    @Test
    void everyResourceThatFailsToCloseIsSuppressedInOrder() {
        var kernel = new Values() {
            private int ways;

            int inner(int i, int way) {
                try (Guard first = new Guard(1, way % 3); Guard second = new Guard(2, way / 3 % 3)) {
                    return (first.name() + second.name()) / (1 - way / 27 % 2);
                }
            }

            @Override
            long value(int i) {
                int way = i == ITEM ? ways : 0;
                try (Guard outer = new Guard(3, way / 9 % 3)) {
                    return inner(i, way) + outer.name();
                } catch (ArithmeticException e) {
                    throw new IllegalArgumentException("wrapped", e);
                }
            }
        };
        for (kernel.ways = 1; kernel.ways < 54; kernel.ways++) {
            kernel.verifyFault(ITEM);
        }
    }

    private static RuntimeException failure(int number) {
        return new IllegalStateException("failure " + number);
    }

    @Test
    void aChangeReachesEveryReferenceToTheExceptionAndNoOther() {
        Throwable thrown = new Values() {
            @Override
            long value(int i) {
                RuntimeException first = failure(1);
                RuntimeException second = failure(2);
                RuntimeException wrapper = new RuntimeException("wrapper", first);
                RuntimeException either = i % 2 == 0 ? first : second;
                first.addSuppressed(second);
                second.addSuppressed(failure(i));
                either.addSuppressed(new ArithmeticException());
                if (i == ITEM) {
                    throw wrapper;
                }
                return i;
            }
        }.verifyFault(ITEM);
        assertEquals(2, thrown.getCause().getSuppressed().length);
    }

    @Test
    void aLambdasSuppressedExceptionHasTheCallersFrames() {
        int[] zero = {0};
        Throwable thrown = assertThrows(ArithmeticException.class, () -> Parallel.forEach(1, i -> {
            try (Guard guard = new Guard(i, 1)) {
                zero[0] = guard.name() / zero[0];
            }
        }));
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        List<StackTraceElement> stack = List.of(thrown.getSuppressed()[0].getStackTrace());
        assertEquals("close", stack.get(0).getMethodName());
        assertEquals(thrown.getStackTrace().length + 1, stack.size());
    }

    private static void note(RuntimeException primary, int number) {
        primary.addSuppressed(failure(number));
    }

    @Test
    void whatADeviceCannotCarryIsRefused() {
        assertRefused("have no bound", new Values() {
            @Override
            long value(int i) {
                RuntimeException all = failure(0);
                for (int k = 0; k < i; k++) {
                    all.addSuppressed(failure(k));
                }
                throw all;
            }
        });
        assertRefused("was passed to this method", new Values() {
            @Override
            long value(int i) {
                RuntimeException primary = failure(0);
                note(primary, i);
                throw primary;
            }
        });
    }

    private static void assertRefused(String cause, Values kernel) {
        assertContains(OnDevice.refusal(kernel, Range.create(Values.SIZE)).get(0).cause(), cause);
    }
}
