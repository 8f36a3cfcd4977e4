package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.WorkItem;
import java.util.function.LongBinaryOperator;
import java.util.function.IntToLongFunction;

/** A round of a reduction of longs. */
public final class LongFold extends Fold {
    private static final Spare<long[]> SPARE = new Spare<>(long[].class);

    private final long identity;
    private final IntToLongFunction body;
    private final LongBinaryOperator operator;
    private final long[] partialResults;

    private LongFold(Round round, long identity, IntToLongFunction body, LongBinaryOperator operator) {
        super(round);
        this.identity = identity;
        this.body = body;
        this.operator = operator;
        this.partialResults = SPARE.take(round.items());
    }

    /** Runs a whole reduction. The operator {@code commutes} only if it is Kernlift's own. */
    public static long reduce(
            int size, long identity, IntToLongFunction term, LongBinaryOperator operator, boolean commutes) {
        checkFunction(term);
        checkFunction(operator);
        long result = identity;
        if (checkSize(size) > 0) {
            Round first = Round.first(size, commutes);
            result = isOnDevice() ? withinOneItem(first, identity, term, operator)
                    : new LongFold(first, identity, term, operator).answer();
        } else if (!isOnDevice()) {
            Call.skip();
        }
        return result;
    }

    @Override
    void run() {
        int lane = getGlobalId(0);
        int block = getGlobalId(1);
        partialResults[block * round.lanes + lane] = combine(round, lane, block, identity, body, operator);
    }

    @Override
    void runInJava(JavaLoops loops, WorkItem item, int begin, int end) {
        for (int block = begin; block < end; block++) {
            int first = block * round.depth * round.lanes;
            int count = (int) Math.min((long) round.depth * round.lanes, round.count - first);
            loops.combine(body, first, count, operator, identity, partialResults, block * round.lanes, round.lanes);
        }
    }

    @Override
    Object body() {
        return body;
    }

    @Override
    Object operator() {
        return operator;
    }

    @Override
    long[] results() {
        return partialResults;
    }

    @Override
    Fold followedBy(Round later) {
        long[] earlierResults = partialResults;
        return new LongFold(later, identity, index -> earlierResults[index], operator);
    }

    private long answer() {
        long answer = ((LongFold) runAll()).partialResults[0];
        SPARE.giveBack(partialResults);
        return answer;
    }

    /** The same order with no memory: each value is worked out when the next round asks for it. */
    private static long withinOneItem(
            Round first, long identity, IntToLongFunction term, LongBinaryOperator operator) {
        Round second = first.second();
        int lanes = first.lanes;
        IntToLongFunction once = item -> combine(first, item % lanes, item / lanes, identity, term, operator);
        IntToLongFunction twice = item -> combine(second, item % lanes, item / lanes, identity, once, operator);
        return combine(second.last(), 0, 0, identity, twice, operator);
    }

    /** The last row is apart, so that the loop has no branch and is the same for all lanes. */
    private static long combine(Round round, int lane, int block, long identity, IntToLongFunction values,
            LongBinaryOperator operator) {
        long result = identity;
        for (int row = block * round.depth, end = round.endOfFullRows(block); row < end; row++) {
            result = operator.applyAsLong(result, values.applyAsLong(row * round.lanes + lane));
        }
        int last = round.fullRows * round.lanes + lane;
        return block == round.blocks - 1 && last < round.count
                ? operator.applyAsLong(result, values.applyAsLong(last)) : result;
    }
}
