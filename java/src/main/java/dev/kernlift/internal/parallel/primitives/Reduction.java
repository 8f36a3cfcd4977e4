package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.JavaLoops;
import dev.kernlift.internal.parallel.Pipeline;
import dev.kernlift.internal.parallel.Stage;
import dev.kernlift.internal.parallel.Workspace;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/**
 * {@code Parallel.reduce}. Each launch combines runs of neighbouring values, until one is left. Programs rely on the
 * runs' lengths for their bits, and docs/primitives.md states them.
 */
public final class Reduction<T> extends Pipeline<T> {
    /** Enough work items to fill a large GPU. Three more rounds leave one value. */
    private static final int MOST_ITEMS = 1 << 18;
    private static final int LATER_RUN = 64;

    private final T identity;
    private final IntFunction<T> term;
    private final BinaryOperator<T> operator;
    /** What each round has given. */
    private final Object[] results = new Object[4];

    public Reduction(int size, T identity, IntFunction<T> term, BinaryOperator<T> operator) {
        super(size);
        this.identity = Objects.requireNonNull(identity, "the identity is null");
        this.term = checkFunction(term);
        this.operator = checkFunction(operator);
    }

    @Override
    protected Stage stage(int number, Workspace workspace) {
        if (number > 0 && resultsOf(number - 1).count == 1) {
            return null;
        }
        int count = number == 0 ? size : resultsOf(number - 1).count;
        int run = number == 0 ? Chunks.divideUp(size, MOST_ITEMS) : LATER_RUN;
        FlatValues<T> output = new FlatValues<>(identity, Chunks.divideUp(count, run), workspace, "round " + number);
        results[number] = output;
        return new Round<>(number == 0 ? term : resultsOf(number - 1), operator, count, run, output);
    }

    @Override
    protected T result() {
        T result = identity;
        for (int number = 0; number < results.length && results[number] != null; number++) {
            if (resultsOf(number).count == 1) {
                result = resultsOf(number).apply(0);
            }
        }
        return result;
    }

    /** The same order with no memory: each value is worked out when the next round asks for it. */
    @Override
    protected T runWithinOneItem() {
        if (size == 0) {
            return identity;
        }
        int run = Chunks.divideUp(size, MOST_ITEMS);
        int first = Chunks.divideUp(size, run);
        int second = Chunks.divideUp(first, LATER_RUN);
        IntFunction<T> once = item -> combine(term, operator, size, run, item);
        IntFunction<T> twice = item -> combine(once, operator, first, LATER_RUN, item);
        IntFunction<T> thrice = item -> combine(twice, operator, second, LATER_RUN, item);
        return combine(thrice, operator, Chunks.divideUp(second, LATER_RUN), LATER_RUN, 0);
    }

    @Override
    protected Object body() {
        return term;
    }

    @Override
    protected Object operator() {
        return operator;
    }

    @SuppressWarnings("unchecked")
    private FlatValues<T> resultsOf(int number) {
        return (FlatValues<T>) results[number];
    }

    /** For a device. {@link JavaLoops#foldObjects} is its twin: change both alike. */
    private static <T> T combine(IntFunction<T> values, BinaryOperator<T> operator, int count, int run, int item) {
        int begin = item * run;
        T result = Objects.requireNonNull(values.apply(begin), "a term is null");
        for (int offset = 1, length = Math.min(run, count - begin); offset < length; offset++) {
            T value = Objects.requireNonNull(values.apply(begin + offset), "a term is null");
            result = Objects.requireNonNull(operator.apply(result, value), "the operator gave null");
        }
        return result;
    }

    private static final class Round<T> extends Stage {
        private final IntFunction<T> body;
        private final BinaryOperator<T> operator;
        private final int values;
        private final int run;
        private final FlatValues<T> output;

        Round(IntFunction<T> body, BinaryOperator<T> operator, int values, int run, FlatValues<T> output) {
            super(output.count);
            this.body = body;
            this.operator = operator;
            this.values = values;
            this.run = run;
            this.output = output;
        }

        @Override
        protected void run(int item) {
            output.set(item, combine(body, operator, values, run, item));
        }

        @Override
        protected void runInJava(JavaLoops loops, int item) {
            int begin = item * run;
            output.set(item, loops.foldObjects(body, operator, begin, begin + Math.min(run, values - begin)));
        }

        @Override
        protected void prepareForJava() {
            output.holdObjects();
        }

        @Override
        protected Object function() {
            return body;
        }

        @Override
        protected Object combiner() {
            return operator;
        }

        @Override
        protected Object answer() {
            return output.count == 1 ? output.words : null;
        }
    }
}
