package dev.kernlift.internal.standin;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A device's {@link DoubleStream}. */
abstract class DoubleStreamStandIn extends StreamStandIn<Double> implements DoubleStream {
    DoubleStreamStandIn() {
    }

    static DoubleStream over(Pipeline<Double> elements) {
        return StreamStandIn.<DoubleStreamStandIn>make(DoubleStreamStandIn.class, elements);
    }

    static DoubleStream empty() {
        return over(Pipeline.indexed(0, 0, index -> (double) index));
    }

    static DoubleStream of(double value) {
        return over(Pipeline.indexed(0, 1, index -> value));
    }

    static DoubleStream of(double[] values) {
        return stream(values);
    }

    static DoubleStream stream(double[] values) {
        return stream(values, 0, values.length);
    }

    static DoubleStream stream(double[] values, int from, int to) {
        checkRange(values.length, from, to);
        return over(Pipeline.indexed(from, to, index -> values[index]));
    }

    static DoubleStream iterate(double seed, DoubleUnaryOperator next) {
        return iterate(seed, element -> true, next);
    }

    static DoubleStream iterate(double seed, DoublePredicate hasNext, DoubleUnaryOperator next) {
        return over(Pipeline.iterate(seed, hasNext::test, next::applyAsDouble));
    }

    @Override
    public DoubleStream map(DoubleUnaryOperator mapper) {
        return over(elements.map(mapper::applyAsDouble));
    }

    @Override
    public IntStream mapToInt(DoubleToIntFunction mapper) {
        return IntStreamStandIn.over(elements.map(mapper::applyAsInt));
    }

    @Override
    public LongStream mapToLong(DoubleToLongFunction mapper) {
        return LongStreamStandIn.over(elements.map(mapper::applyAsLong));
    }

    @Override
    public <U> Stream<U> mapToObj(DoubleFunction<? extends U> mapper) {
        return ObjectStreamStandIn.over(elements.map(mapper::apply));
    }

    @Override
    public Stream<Double> boxed() {
        return mapToObj(element -> element);
    }

    @Override
    public DoubleStream flatMap(DoubleFunction<? extends DoubleStream> mapper) {
        return over(elements.map(mapper::apply).flatMap(inner -> inner == null ? null : elementsOf(inner.boxed())));
    }

    @Override
    public DoubleStream filter(DoublePredicate test) {
        return over(elements.filter(test::test));
    }

    @Override
    public DoubleStream takeWhile(DoublePredicate test) {
        return over(elements.takeWhile(test::test));
    }

    @Override
    public DoubleStream dropWhile(DoublePredicate test) {
        return over(elements.dropWhile(test::test));
    }

    @Override
    public DoubleStream peek(DoubleConsumer action) {
        return over(elements.peek(action::accept));
    }

    @Override
    public DoubleStream limit(long count) {
        return over(elements.limit(count));
    }

    @Override
    public DoubleStream skip(long count) {
        return over(elements.skip(count));
    }

    @Override
    public DoubleStream sequential() {
        return this;
    }

    @Override
    public void forEach(DoubleConsumer action) {
        elements.forEach(action::accept);
    }

    @Override
    public void forEachOrdered(DoubleConsumer action) {
        forEach(action);
    }

    @Override
    public double[] toArray() {
        double[] values = new double[elements.room()];
        return Arrays.copyOf(values, elements.number((index, element) -> values[index] = element));
    }

    @Override
    public double reduce(double identity, DoubleBinaryOperator operator) {
        return elements.fold(identity, operator::applyAsDouble);
    }

    @Override
    public OptionalDouble reduce(DoubleBinaryOperator operator) {
        return optional(elements.reduce(operator::applyAsDouble));
    }

    @Override
    public <R> R collect(Supplier<R> supplier, ObjDoubleConsumer<R> accumulator, BiConsumer<R, R> combiner) {
        Objects.requireNonNull(combiner);
        return elements.collect(supplier, accumulator::accept);
    }

    @Override
    public DoubleSummaryStatistics summaryStatistics() {
        return elements.collect(DoubleSummaryStatistics::new, DoubleSummaryStatistics::accept);
    }

    /** The statistics compensate a sum in the way that the same JDK's streams do. */
    @Override
    public double sum() {
        return summaryStatistics().getSum();
    }

    @Override
    public OptionalDouble average() {
        DoubleSummaryStatistics all = summaryStatistics();
        return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
    }

    @Override
    public OptionalDouble min() {
        return reduce(Math::min);
    }

    @Override
    public OptionalDouble max() {
        return reduce(Math::max);
    }

    @Override
    public long count() {
        return elements.count();
    }

    @Override
    public boolean anyMatch(DoublePredicate test) {
        return elements.anyGives(true, test::test);
    }

    @Override
    public boolean allMatch(DoublePredicate test) {
        return !elements.anyGives(false, test::test);
    }

    @Override
    public boolean noneMatch(DoublePredicate test) {
        return !anyMatch(test);
    }

    @Override
    public OptionalDouble findFirst() {
        return optional(elements.first());
    }

    @Override
    public OptionalDouble findAny() {
        return findFirst();
    }

    private static OptionalDouble optional(Pipeline.Found<Double> found) {
        return found == null ? OptionalDouble.empty() : OptionalDouble.of(found.value);
    }
}
