package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;
import java.util.List;
import java.util.stream.Stream;

/** A kernel that computes one value for each work item, so that plain Java can say what each must be. */
abstract class Values extends Kernel {
    static final int SIZE = 257;

    private final long[] results = new long[SIZE];

    abstract long value(int i);

    @Override
    public void run() {
        results[getGlobalId()] = value(getGlobalId());
    }

    static long mix(long hash, long value) {
        return hash * 1_000_003 + value;
    }

    static long mix(long hash, float value) {
        return mix(hash, (long) Float.floatToIntBits(value));
    }

    final void verify() {
        OnDevice.execute(this, SIZE);
        for (int i = 0; i < SIZE; i++) {
            assertEquals(value(i), results[i], "item " + i);
        }
    }

    /** Checks that the device throws what Java throws for {@code item}, from the same lines, and gives it. */
    final Throwable verifyFault(int item) {
        Throwable inJava = assertThrows(Throwable.class, () -> value(item));
        Throwable onDevice = OnDevice.fault(this, Range.create(SIZE));
        assertAlike(inJava, onDevice);
        return onDevice;
    }

    private static void assertAlike(Throwable inJava, Throwable onDevice) {
        assertEquals(inJava.getClass(), onDevice.getClass());
        assertEquals(linesOf(inJava), linesOf(onDevice));
        // The JVM words these two as it likes.
        if (!(inJava instanceof NullPointerException || inJava instanceof ClassCastException)) {
            assertEquals(inJava.getMessage(), onDevice.getMessage());
        }
        if (inJava.getCause() != null) {
            assertAlike(inJava.getCause(), onDevice.getCause());
        }
        assertEquals(inJava.getSuppressed().length, onDevice.getSuppressed().length);
        for (int i = 0; i < inJava.getSuppressed().length; i++) {
            assertAlike(inJava.getSuppressed()[i], onDevice.getSuppressed()[i]);
        }
    }

    private static List<String> linesOf(Throwable thrown) {
        return Stream.of(thrown.getStackTrace())
                .takeWhile(frame -> !frame.getClassName().equals(Values.class.getName()))
                .filter(frame -> frame.getClassName().startsWith(Values.class.getPackageName()))
                .map(frame -> frame.getMethodName() + ":" + frame.getLineNumber())
                .toList();
    }
}
