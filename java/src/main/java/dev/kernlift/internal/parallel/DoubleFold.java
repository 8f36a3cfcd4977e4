package dev.kernlift.internal.parallel;

import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;

/** A round of a reduction of doubles. Generics would box, so {@link LongFold} is its twin: change both alike. */
public final class DoubleFold extends Fold {
    private static final Spare<double[]> SPARE = new Spare<>(double[].class);
    /** It only stands for local memory, so one serves all. */
    private static final double[] ONE_GROUP = new double[Round.GROUP];

    private final double identity;
    private final IntToDoubleFunction body;
    private final DoubleBinaryOperator operator;
    /** Null unless it runs in groups. */
    private final double[] group_$local$;
    /** Null until {@link #results} is called. */
    private double[] partialResults;

    private DoubleFold(Round round, Round stored, boolean isBuiltIn, double identity, IntToDoubleFunction body,
            DoubleBinaryOperator operator) {
        super(round, stored, isBuiltIn);
        this.identity = identity;
        this.body = body;
        this.operator = operator;
        this.group_$local$ = stored == round ? null : ONE_GROUP;
    }

    /** The first round of a reduction of at least one term. */
    static Fold first(int size, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator,
            boolean isBuiltIn) {
        Round first = Round.first(size, isBuiltIn);
        return new DoubleFold(first, first, isBuiltIn, identity, term, operator);
    }

    /** Runs a whole reduction. A built-in operator is commutative, cannot throw and reads no memory. */
    public static double reduce(
            int size, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator, boolean isBuiltIn) {
        checkFunction(term);
        checkFunction(operator);
        double result = identity;
        if (checkSize(size) > 0) {
            Round first = Round.first(size, isBuiltIn);
            result = isOnDevice() ? withinOneItem(first, identity, term, operator)
                    : new DoubleFold(first, first, isBuiltIn, identity, term, operator).answer();
        } else if (!isOnDevice()) {
            Call.skip();
        }
        return Double.isNaN(result) ? Double.NaN : result;
    }

    @Override
    void run() {
        int lane = getGlobalId(0);
        int block = getGlobalId(1);
        double result = combine(round, lane, block, identity, body, operator);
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

    /** Kernlift's minimum and maximum, which start from an infinity, give the same in any order. */
    @Override
    boolean isPlain() {
        return stored == round || isBuiltIn && (round.depth == 1 || Double.isInfinite(identity));
    }

    @Override
    void storeResult(JavaLoops loops, int result, int begin, int end) {
        if (isPlain()) {
            partialResults[result] = loops.foldDoubles(body, operator, identity, begin, end);
        } else {
            partialResults[result] = isBuiltIn ? loops.foldLanes(body, operator, identity, begin, end, round.depth)
                    : loops.foldDoubleRuns(body, operator, identity, begin, end, round.depth);
        }
    }

    @Override
    Object body() {
        return body;
    }

    @Override
    Loop withBody(Object other) {
        return new DoubleFold(round, stored, isBuiltIn, identity, (IntToDoubleFunction) other, operator);
    }

    @Override
    Object operator() {
        return operator;
    }

    @Override
    double[] results() {
        if (partialResults == null) {
            partialResults = isLarge() ? SPARE.take(stored.items()) : new double[stored.items()];
        }
        return partialResults;
    }

    @Override
    void storeIn(Object array) {
        partialResults = (double[]) array;
    }

    @Override
    Class<?> resultType() {
        return double.class;
    }

    @Override
    Object identity() {
        return Double.isNaN(identity) ? Double.NaN : identity;
    }

    @Override
    Fold following() {
        double[] earlierResults = partialResults;
        Round next = stored.next();
        return new DoubleFold(next, next, isBuiltIn, identity, index -> earlierResults[index], operator);
    }

    @Override
    Fold withRounds(Round own, Round storing) {
        return new DoubleFold(own, storing, isBuiltIn, identity, body, operator);
    }

    private double answer() {
        DoubleFold last = (DoubleFold) LoopCall.execute(this);
        int count = last.stored.results();
        double answer = last.partialResults[0];
        for (int begin = 1; begin < count; begin += RUN) {
            answer = leftToRight(answer, last.partialResults, begin, Math.min(count, begin + RUN));
        }
        if (isLarge() && partialResults != null) {
            SPARE.giveBack(partialResults);
        }
        return answer;
    }

    private double leftToRight(double start, double[] values, int begin, int end) {
        double result = start;
        for (int index = begin; index < end; index++) {
            result = operator.applyAsDouble(result, values[index]);
        }
        return result;
    }

    /** The same order with no memory: each value is worked out when the next round asks for it. */
    private static double withinOneItem(
            Round first, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator) {
        Round second = first.next();
        int lanes = first.lanes;
        IntToDoubleFunction once = item -> combine(first, item % lanes, item / lanes, identity, term, operator);
        IntToDoubleFunction twice = block -> combine(second, 0, block, identity, once, operator);
        return combine(second.next(), 0, 0, identity, twice, operator);
    }

    /** The last row is apart, so that the loop has no branch and is the same for all lanes. */
    private static double combine(Round round, int lane, int block, double identity, IntToDoubleFunction values,
            DoubleBinaryOperator operator) {
        double result = identity;
        for (int row = block * round.depth, end = round.endOfFullRows(block); row < end; row++) {
            result = operator.applyAsDouble(result, values.applyAsDouble(row * round.lanes + lane));
        }
        int last = round.indexInLastRow(block, lane);
        return round.isInLastRow(last)
                ? operator.applyAsDouble(result, values.applyAsDouble(last)) : result;
    }
}
