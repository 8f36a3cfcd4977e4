package dev.kernlift.internal.standin;

import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A device's {@link LongStream}. */
abstract class LongStreamStandIn extends StreamStandIn<Long> implements LongStream {
    LongStreamStandIn() {
    }

    static LongStream over(Pipeline<Long> elements) {
        return StreamStandIn.<LongStreamStandIn>make(LongStreamStandIn.class, elements);
    }

    static LongStream range(long from, long to) {
        return rangeClosed(from < to ? from : 0, from < to ? to - 1 : -1);
    }

    static LongStream rangeClosed(long first, long last) {
        return over(Pipeline.counting(first, last));
    }

    static LongStream empty() {
        return over(Pipeline.indexed(0, 0, index -> (long) index));
    }

    static LongStream of(long value) {
        return over(Pipeline.indexed(0, 1, index -> value));
    }

    static LongStream of(long[] values) {
        return stream(values);
    }

    static LongStream stream(long[] values) {
        return stream(values, 0, values.length);
    }

    static LongStream stream(long[] values, int from, int to) {
        checkRange(values.length, from, to);
        return over(Pipeline.indexed(from, to, index -> values[index]));
    }

    static LongStream iterate(long seed, LongUnaryOperator next) {
        return iterate(seed, element -> true, next);
    }

    static LongStream iterate(long seed, LongPredicate hasNext, LongUnaryOperator next) {
        return over(Pipeline.iterate(seed, hasNext::test, next::applyAsLong));
    }

    @Override
    public LongStream map(LongUnaryOperator mapper) {
        return over(elements.map(mapper::applyAsLong));
    }

    @Override
    public IntStream mapToInt(LongToIntFunction mapper) {
        return IntStreamStandIn.over(elements.map(mapper::applyAsInt));
    }

    @Override
    public DoubleStream mapToDouble(LongToDoubleFunction mapper) {
        return DoubleStreamStandIn.over(elements.map(mapper::applyAsDouble));
    }

    @Override
    public DoubleStream asDoubleStream() {
        return mapToDouble(element -> element);
    }

    @Override
    public <U> Stream<U> mapToObj(LongFunction<? extends U> mapper) {
        return ObjectStreamStandIn.over(elements.map(mapper::apply));
    }

    @Override
    public Stream<Long> boxed() {
        return mapToObj(element -> element);
    }

    @Override
    public LongStream flatMap(LongFunction<? extends LongStream> mapper) {
        return over(elements.map(mapper::apply).flatMap(inner -> inner == null ? null : elementsOf(inner.boxed())));
    }

    @Override
    public LongStream filter(LongPredicate test) {
        return over(elements.filter(test::test));
    }

    @Override
    public LongStream takeWhile(LongPredicate test) {
        return over(elements.takeWhile(test::test));
    }

    @Override
    public LongStream dropWhile(LongPredicate test) {
        return over(elements.dropWhile(test::test));
    }

    @Override
    public LongStream peek(LongConsumer action) {
        return over(elements.peek(action::accept));
    }

    @Override
    public LongStream limit(long count) {
        return over(elements.limit(count));
    }

    @Override
    public LongStream skip(long count) {
        return over(elements.skip(count));
    }

    @Override
    public LongStream sequential() {
        return this;
    }

    @Override
    public void forEach(LongConsumer action) {
        elements.forEach(action::accept);
    }

    @Override
    public void forEachOrdered(LongConsumer action) {
        forEach(action);
    }

    @Override
    public long[] toArray() {
        long[] values = new long[elements.room()];
        return Arrays.copyOf(values, elements.number((index, element) -> values[index] = element));
    }

    @Override
    public long reduce(long identity, LongBinaryOperator operator) {
        return elements.fold(identity, operator::applyAsLong);
    }

    @Override
    public OptionalLong reduce(LongBinaryOperator operator) {
        return optional(elements.reduce(operator::applyAsLong));
    }

    @Override
    public <R> R collect(Supplier<R> supplier, ObjLongConsumer<R> accumulator, BiConsumer<R, R> combiner) {
        Objects.requireNonNull(combiner);
        return elements.collect(supplier, accumulator::accept);
    }

    @Override
    public LongSummaryStatistics summaryStatistics() {
        return elements.collect(LongSummaryStatistics::new, LongSummaryStatistics::accept);
    }

    @Override
    public long sum() {
        return reduce(0, Long::sum);
    }

    @Override
    public OptionalDouble average() {
        LongSummaryStatistics all = summaryStatistics();
        return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
    }

    @Override
    public OptionalLong min() {
        return reduce(Math::min);
    }

    @Override
    public OptionalLong max() {
        return reduce(Math::max);
    }

    @Override
    public long count() {
        return elements.count();
    }

    @Override
    public boolean anyMatch(LongPredicate test) {
        return elements.anyGives(true, test::test);
    }

    @Override
    public boolean allMatch(LongPredicate test) {
        return !elements.anyGives(false, test::test);
    }

    @Override
    public boolean noneMatch(LongPredicate test) {
        return !anyMatch(test);
    }

    @Override
    public OptionalLong findFirst() {
        return optional(elements.first());
    }

    @Override
    public OptionalLong findAny() {
        return findFirst();
    }

    private static OptionalLong optional(Pipeline.Found<Long> found) {
        return found == null ? OptionalLong.empty() : OptionalLong.of(found.value);
    }
}
