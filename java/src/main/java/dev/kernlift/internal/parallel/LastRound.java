package dev.kernlift.internal.parallel;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Launch;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/**
 * The kernel that ends a sum, minimum or maximum in a batch, as one work group. Its items fetch the partial results
 * together or, if the terms are few, work them out. The first then combines them, and goes on with any arithmetic that
 * the serial code does on the result. Doubles are held by their bits.
 */
final class LastRound {
    private static final int MOST_BLOCKS = 16;
    /** The gap after each block of terms lets the items that combine them read from different banks. */
    private static final int STRIDE = Round.GROUP + 1;
    // These only stand for local memory, so one of each serves all.
    private static final long[] PARTIAL_RESULTS = new long[Round.MOST_IN_LAST];
    private static final long[] BLOCK_RESULTS = new long[MOST_BLOCKS];
    private static final long[] TERMS = new long[MOST_BLOCKS * STRIDE];
    private static final Launch ALONE = inOneGroupOf(1);
    private static final Launch TOGETHER = inOneGroupOf(Round.GROUP);
    private static volatile long programs;

    /** The array of partial results, or the function that gives the terms. */
    private final Object body;
    private final int termCount;
    private final Object result;
    private final int count;
    private final long identity;
    private final Object operator;
    /** Null if nothing follows. */
    private final IntConsumer sequel;
    /** Null for one work item. On some devices a kernel with a barrier has to wait for launches that may throw. */
    private final long[] group_$local$;
    /** Null unless it works out the terms. */
    private final long[] terms_$local$;

    private LastRound(Fold fold, Object body, int count, long[] group, Object result, IntConsumer sequel) {
        this.body = body;
        this.count = count;
        this.result = result;
        this.sequel = sequel;
        group_$local$ = group;
        terms_$local$ = group == BLOCK_RESULTS ? TERMS : null;
        termCount = fold.round.count;
        identity = result instanceof long[]
                ? (Long) fold.identity() : Double.doubleToRawLongBits((Double) fold.identity());
        operator = fold.operator();
    }

    /** Needs: a built-in reduction whose {@code earlier} round leaves one round to go. */
    static LastRound after(Fold earlier, boolean hasGroups, Object result, IntConsumer sequel) {
        return new LastRound(earlier, earlier.results(), earlier.stored.results(), hasGroups ? PARTIAL_RESULTS : null,
                result, sequel);
    }

    /** All three rounds. Needs: a first round that {@link #fitsOneGroup}. */
    static LastRound ofAll(Fold first, Object result, IntConsumer sequel) {
        return new LastRound(first, first.body(), first.round.next().results(), BLOCK_RESULTS, result, sequel);
    }

    /** Whether a reduction that would take two launches has so few terms that one group can hold them. */
    static boolean fitsOneGroup(Fold first, DeviceInfo device) {
        return first.isBuiltIn && first.round.count > Round.GROUP && first.round.count <= MOST_BLOCKS * Round.GROUP
                && device.localMemoryBytes() > (TERMS.length + MOST_BLOCKS) * Long.BYTES;
    }

    /** Those of {@link #after}, which has no code of the user's. */
    static long programs() {
        if (programs == 0) {
            programs = DeviceBinding.programsOf(LastRound.class);
        }
        return programs;
    }

    Launch launch() {
        return group_$local$ == null ? ALONE : TOGETHER;
    }

    /** One work item on a device. Java never calls it. */
    void run() {
        if (group_$local$ == null) {
            finish(body);
            return;
        }
        int place = Loop.getLocalId(0);
        if (terms_$local$ != null) {
            combineBlocks(place);
        } else {
            for (int index = place; index < count; index += Round.GROUP) {
                group_$local$[index] = elementOf(body, index);
            }
        }
        Loop.localBarrier();
        if (place == 0) {
            finish(group_$local$);
        }
    }

    private void combineBlocks(int place) {
        for (int block = 0; block < count; block++) {
            int index = block * Round.GROUP + place;
            if (index < termCount) {
                terms_$local$[block * STRIDE + place] = apply(identity, termAt(index));
            }
        }
        Loop.localBarrier();
        if (place < count) {
            group_$local$[place] =
                    leftToRight(terms_$local$, place * STRIDE, Math.min(Round.GROUP, termCount - place * Round.GROUP));
        }
    }

    private void finish(Object values) {
        long all = leftToRight(values, 0, count);
        if (result instanceof long[]) {
            ((long[]) result)[0] = all;
        } else {
            ((double[]) result)[0] = Double.longBitsToDouble(all);
        }
        if (sequel != null) {
            sequel.accept(0);
        }
    }

    private long leftToRight(Object values, int begin, int size) {
        long all = identity;
        for (int index = 0; index < size; index++) {
            all = apply(all, elementOf(values, begin + index));
        }
        return all;
    }

    private long apply(long left, long right) {
        return result instanceof long[] ? ((LongBinaryOperator) operator).applyAsLong(left, right)
                : Double.doubleToRawLongBits(((DoubleBinaryOperator) operator)
                        .applyAsDouble(Double.longBitsToDouble(left), Double.longBitsToDouble(right)));
    }

    private long termAt(int index) {
        return result instanceof long[] ? ((IntToLongFunction) body).applyAsLong(index)
                : Double.doubleToRawLongBits(((IntToDoubleFunction) body).applyAsDouble(index));
    }

    private static long elementOf(Object values, int index) {
        return values instanceof long[]
                ? ((long[]) values)[index] : Double.doubleToRawLongBits(((double[]) values)[index]);
    }

    private static Launch inOneGroupOf(int width) {
        return new Launch(new int[] {width}, new int[] {width}).localIsDerived(false).exact();
    }
}
