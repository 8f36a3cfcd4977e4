package dev.kernlift.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.FallsBack;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A call that follows the one before it takes a shortcut, which must not hide what has changed. */
@ExtendWith(Sandbox.class)
class RepeatTest {
    private static final IntUnaryOperator PLAIN = value -> value + 1;
    private static final IntUnaryOperator REFUSED = value -> value + Thread.currentThread().getName().length() * 0 + 1;

    private final int[] counts = new int[3];

    private void apply(int size, IntUnaryOperator step, Where expected) {
        Parallel.forEach(size, i -> counts[i] = step.applyAsInt(counts[i]));
        expected.assertRanHere();
    }

    @Test
    @FallsBack
    void eachCallIsJudgedByItsOwnObjects() {
        for (int round = 0; round < 150; round++) {
            apply(2, PLAIN, Where.DEVICE);
            apply(2, PLAIN, Where.DEVICE);
            apply(2, REFUSED, Where.JAVA);
        }
        assertArrayEquals(new int[] {450, 450, 0}, counts);
    }

    @Test
    void aLoopOfRefusalsKeepsItsReasonAndEnds() throws InterruptedException {
        apply(2, REFUSED, Where.JAVA);
        String record = Kernlift.lastExecution().orElseThrow().toString();
        for (int size = 2; size <= 3; size++) {
            Set<Execution> records = Collections.newSetFromMap(new IdentityHashMap<>());
            for (int round = 0; round < 500; round++) {
                apply(2, REFUSED, Where.JAVA);
                records.add(Kernlift.lastExecution().orElseThrow());
            }
            assertTrue(records.size() < 500, "the translator was asked every time");
            records.forEach(each -> assertEquals(record, each.toString()));
            Thread.sleep(size == 2 ? 2 : 0);
            apply(size, PLAIN, Where.DEVICE);
        }
        assertArrayEquals(new int[] {1003, 1003, 1}, counts);
    }

    @Test
    void aRepeatSharesTheRecordUnlessSomethingHappens() {
        apply(3, PLAIN, Where.DEVICE);
        Execution record = Kernlift.lastExecution().orElseThrow();
        apply(3, PLAIN, Where.DEVICE);
        assertSame(record, Kernlift.lastExecution().orElseThrow());
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> apply(4, PLAIN, Where.DEVICE));
        Where.JAVA.confine();
        apply(3, PLAIN, Where.JAVA);
        assertArrayEquals(new int[] {4, 4, 4}, counts);
    }
}
