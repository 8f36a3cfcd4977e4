package dev.kernlift.internal.parallel;

import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/** A round of a reduction of longs. Generics would box, so {@link DoubleFold} is its twin: change both alike. */
public final class LongFold extends Fold {
    private static final Spare<long[]> SPARE = new Spare<>(long[].class);
    /** It only stands for local memory, so one serves all. */
    private static final long[] ONE_GROUP = new long[Round.GROUP];

    private final long identity;
    private final IntToLongFunction body;
    private final LongBinaryOperator operator;
    /** Null unless it runs in groups. */
    private final long[] group_$local$;
    /** Null until {@link #results} is called. */
    private long[] partialResults;

    private LongFold(Round round, Round stored, boolean isBuiltIn, long identity, IntToLongFunction body,
            LongBinaryOperator operator) {
        super(round, stored, isBuiltIn);
        this.identity = identity;
        this.body = body;
        this.operator = operator;
        this.group_$local$ = stored == round ? null : ONE_GROUP;
    }

    /** The first round of a reduction of at least one term. */
    static Fold first(int size, long identity, IntToLongFunction term, LongBinaryOperator operator,
            boolean isBuiltIn) {
        Round first = Round.first(size, isBuiltIn);
        return new LongFold(first, first, isBuiltIn, identity, term, operator);
    }

    /** Runs a whole reduction. A built-in operator is commutative, cannot throw and reads no memory. */
    public static long reduce(
            int size, long identity, IntToLongFunction term, LongBinaryOperator operator, boolean isBuiltIn) {
        checkFunction(term);
        checkFunction(operator);
        long result = identity;
        if (checkSize(size) > 0) {
            Round first = Round.first(size, isBuiltIn);
            result = isOnDevice() ? withinOneItem(first, identity, term, operator)
                    : new LongFold(first, first, isBuiltIn, identity, term, operator).answer();
        } else if (!isOnDevice()) {
            Call.skip();
        }
        return result;
    }

    @Override
    void run() {
        int lane = getGlobalId(0);
        int block = getGlobalId(1);
        long result = combine(round, lane, block, identity, body, operator);
        if (group_$local$ == null) {
            partialResults[block * round.lanes + lane] = result;
            return;
        }
        int place = getLocalId(1) * round.lanes + getLocalId(0);
        group_$local$[place] = result;
        localBarrier();
        if (place == 0) {
            int count = Math.min(Round.GROUP, stored.count - getGroupId(1) * Round.GROUP);
            group_$local$[0] = leftToRight(identity, group_$local$, 0, count);
        }
        localBarrier();
        // A store that every item makes is known to fill the array, which then need not be copied in.
        partialResults[getGroupId(1)] = group_$local$[0];
    }

    @Override
    void storeTerms(JavaLoops loops, int begin, int end) {
        loops.store(body, operator, identity, begin, end, partialResults);
    }

    /** Kernlift's operators on longs give the same in any order. */
    @Override
    boolean isPlain() {
        return stored == round || isBuiltIn;
    }

    @Override
    void storeResult(JavaLoops loops, int result, int begin, int end) {
        partialResults[result] = isPlain() ? loops.foldLongs(body, operator, identity, begin, end)
                : loops.foldLongRuns(body, operator, identity, begin, end, round.depth);
    }

    @Override
    Object body() {
        return body;
    }

    @Override
    Loop withBody(Object other) {
        return new LongFold(round, stored, isBuiltIn, identity, (IntToLongFunction) other, operator);
    }

    @Override
    Object operator() {
        return operator;
    }

    @Override
    long[] results() {
        if (partialResults == null) {
            partialResults = isLarge() ? SPARE.take(stored.items()) : new long[stored.items()];
        }
        return partialResults;
    }

    @Override
    void storeIn(Object array) {
        partialResults = (long[]) array;
    }

    @Override
    Class<?> resultType() {
        return long.class;
    }

    @Override
    Object identity() {
        return identity;
    }

    @Override
    Fold following() {
        long[] earlierResults = partialResults;
        Round next = stored.next();
        return new LongFold(next, next, isBuiltIn, identity, index -> earlierResults[index], operator);
    }

    @Override
    Fold withRounds(Round own, Round storing) {
        return new LongFold(own, storing, isBuiltIn, identity, body, operator);
    }

    private long answer() {
        LongFold last = (LongFold) LoopCall.execute(this);
        int count = last.stored.results();
        long answer = last.partialResults[0];
        for (int begin = 1; begin < count; begin += RUN) {
            answer = leftToRight(answer, last.partialResults, begin, Math.min(count, begin + RUN));
        }
        if (isLarge() && partialResults != null) {
            SPARE.giveBack(partialResults);
        }
        return answer;
    }

    private long leftToRight(long start, long[] values, int begin, int end) {
        long result = start;
        for (int index = begin; index < end; index++) {
            result = operator.applyAsLong(result, values[index]);
        }
        return result;
    }

    /** The same order with no memory: each value is worked out when the next round asks for it. */
    private static long withinOneItem(
            Round first, long identity, IntToLongFunction term, LongBinaryOperator operator) {
        Round second = first.next();
        int lanes = first.lanes;
        IntToLongFunction once = item -> combine(first, item % lanes, item / lanes, identity, term, operator);
        IntToLongFunction twice = block -> combine(second, 0, block, identity, once, operator);
        return combine(second.next(), 0, 0, identity, twice, operator);
    }

    /** The last row is apart, so that the loop has no branch and is the same for all lanes. */
    private static long combine(Round round, int lane, int block, long identity, IntToLongFunction values,
            LongBinaryOperator operator) {
        long result = identity;
        for (int row = block * round.depth, end = round.endOfFullRows(block); row < end; row++) {
            result = operator.applyAsLong(result, values.applyAsLong(row * round.lanes + lane));
        }
        int last = round.indexInLastRow(block, lane);
        return round.isInLastRow(last)
                ? operator.applyAsLong(result, values.applyAsLong(last)) : result;
    }
}
