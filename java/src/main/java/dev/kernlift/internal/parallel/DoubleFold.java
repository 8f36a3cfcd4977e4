package dev.kernlift.internal.parallel;

import dev.kernlift.internal.executor.WorkItem;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;

/** A round of a reduction of doubles. */
public final class DoubleFold extends Fold {
    private static final Spare<double[]> SPARE = new Spare<>(double[].class);

    private final double identity;
    private final IntToDoubleFunction body;
    private final DoubleBinaryOperator operator;
    private final double[] partialResults;

    private DoubleFold(Round round, double identity, IntToDoubleFunction body, DoubleBinaryOperator operator) {
        super(round);
        this.identity = identity;
        this.body = body;
        this.operator = operator;
        this.partialResults = SPARE.take(round.items());
    }

    /** Runs a whole reduction. The operator {@code commutes} only if it is Kernlift's own. */
    public static double reduce(
            int size, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator, boolean commutes) {
        checkFunction(term);
        checkFunction(operator);
        double result = identity;
        if (checkSize(size) > 0) {
            Round first = Round.first(size, commutes);
            result = isOnDevice() ? withinOneItem(first, identity, term, operator)
                    : new DoubleFold(first, identity, term, operator).answer();
        } else if (!isOnDevice()) {
            Call.skip();
        }
        return Double.isNaN(result) ? Double.NaN : result;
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
    double[] results() {
        return partialResults;
    }

    @Override
    Fold followedBy(Round later) {
        double[] earlierResults = partialResults;
        return new DoubleFold(later, identity, index -> earlierResults[index], operator);
    }

    private double answer() {
        double answer = ((DoubleFold) runAll()).partialResults[0];
        SPARE.giveBack(partialResults);
        return answer;
    }

    /** The same order with no memory: each value is worked out when the next round asks for it. */
    private static double withinOneItem(
            Round first, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator) {
        Round second = first.second();
        int lanes = first.lanes;
        IntToDoubleFunction once = item -> combine(first, item % lanes, item / lanes, identity, term, operator);
        IntToDoubleFunction twice = item -> combine(second, item % lanes, item / lanes, identity, once, operator);
        return combine(second.last(), 0, 0, identity, twice, operator);
    }

    /** The last row is apart, so that the loop has no branch and is the same for all lanes. */
    private static double combine(Round round, int lane, int block, double identity, IntToDoubleFunction values,
            DoubleBinaryOperator operator) {
        double result = identity;
        for (int row = block * round.depth, end = round.endOfFullRows(block); row < end; row++) {
            result = operator.applyAsDouble(result, values.applyAsDouble(row * round.lanes + lane));
        }
        int last = round.fullRows * round.lanes + lane;
        return block == round.blocks - 1 && last < round.count
                ? operator.applyAsDouble(result, values.applyAsDouble(last)) : result;
    }
}
