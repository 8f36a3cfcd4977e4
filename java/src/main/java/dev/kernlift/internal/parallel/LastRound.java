package dev.kernlift.internal.parallel;

import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Launch;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;

/**
 * The kernel that ends a sum, minimum or maximum in a batch, as one work group. Its items fetch the partial results
 * together. The first then combines them, and goes on with any arithmetic that the serial code does on the result.
 */
final class LastRound {
    /** It only stands for local memory, so one serves all. Doubles are held by their bits. */
    private static final long[] ONE_GROUP = new long[Round.MOST_IN_LAST];
    private static final Launch ALONE = inOneGroupOf(1);
    private static final Launch TOGETHER = inOneGroupOf(Round.GROUP);
    private static volatile long programs;

    // Both are of doubles, or both of longs.
    private final Object values;
    private final Object result;
    private final int count;
    private final int width;
    private final long identity;
    private final Object operator;
    /** Null if nothing follows. */
    private final IntConsumer body;
    /** Null for one work item. On some devices a kernel with a barrier has to wait for launches that may throw. */
    private final long[] group_$local$;

    /** Needs: a built-in reduction whose {@code earlier} round leaves one round to go. */
    LastRound(Fold earlier, Object result, IntConsumer body, boolean hasGroups) {
        values = earlier.results();
        this.result = result;
        count = earlier.stored.results();
        width = hasGroups ? Round.GROUP : 1;
        group_$local$ = hasGroups ? ONE_GROUP : null;
        identity = values instanceof long[]
                ? (Long) earlier.identity() : Double.doubleToRawLongBits((Double) earlier.identity());
        operator = earlier.operator();
        this.body = body;
    }

    static long programs() {
        if (programs == 0) {
            programs = DeviceBinding.programsOf(LastRound.class);
        }
        return programs;
    }

    Launch launch() {
        return width == 1 ? ALONE : TOGETHER;
    }

    /** One work item on a device. Java never calls it. */
    void run() {
        if (group_$local$ != null) {
            for (int index = Loop.getLocalId(0); index < count; index += width) {
                group_$local$[index] = fetch(index);
            }
            Loop.localBarrier();
        }
        if (group_$local$ == null || Loop.getLocalId(0) == 0) {
            combine();
            if (body != null) {
                body.accept(0);
            }
        }
    }

    private long fetch(int index) {
        return values instanceof long[]
                ? ((long[]) values)[index] : Double.doubleToRawLongBits(((double[]) values)[index]);
    }

    private long valueAt(int index) {
        return group_$local$ == null ? fetch(index) : group_$local$[index];
    }

    private void combine() {
        if (values instanceof long[]) {
            long all = identity;
            for (int index = 0; index < count; index++) {
                all = ((LongBinaryOperator) operator).applyAsLong(all, valueAt(index));
            }
            ((long[]) result)[0] = all;
        } else {
            double all = Double.longBitsToDouble(identity);
            for (int index = 0; index < count; index++) {
                double value = Double.longBitsToDouble(valueAt(index));
                all = ((DoubleBinaryOperator) operator).applyAsDouble(all, value);
            }
            ((double[]) result)[0] = all;
        }
    }

    private static Launch inOneGroupOf(int width) {
        return new Launch(new int[] {width}, new int[] {width}).localIsDerived(false).exact();
    }
}
