package dev.kernlift.internal.standin;

import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A device's {@link IntStream}. */
abstract class IntStreamStandIn extends StreamStandIn<Integer> implements IntStream {
    IntStreamStandIn() {
    }

    static IntStream over(Pipeline<Integer> elements) {
        return StreamStandIn.<IntStreamStandIn>make(IntStreamStandIn.class, elements);
    }

    static IntStream range(int from, int to) {
        return over(Pipeline.indexed(from, to, index -> index));
    }

    static IntStream rangeClosed(int first, int last) {
        return over(Pipeline.counting(first, last).map(Long::intValue));
    }

    static IntStream chars(String string) {
        return over(Pipeline.indexed(0, string.length(), index -> (int) string.charAt(index)));
    }

    static IntStream empty() {
        return over(Pipeline.indexed(0, 0, index -> index));
    }

    static IntStream of(int value) {
        return over(Pipeline.indexed(0, 1, index -> value));
    }

    static IntStream of(int[] values) {
        return stream(values);
    }

    static IntStream stream(int[] values) {
        return stream(values, 0, values.length);
    }

    static IntStream stream(int[] values, int from, int to) {
        checkRange(values.length, from, to);
        return over(Pipeline.indexed(from, to, index -> values[index]));
    }

    static IntStream iterate(int seed, IntUnaryOperator next) {
        return iterate(seed, element -> true, next);
    }

    static IntStream iterate(int seed, IntPredicate hasNext, IntUnaryOperator next) {
        return over(Pipeline.iterate(seed, hasNext::test, next::applyAsInt));
    }

    @Override
    public IntStream map(IntUnaryOperator mapper) {
        return over(elements.map(mapper::applyAsInt));
    }

    @Override
    public LongStream mapToLong(IntToLongFunction mapper) {
        return LongStreamStandIn.over(elements.map(mapper::applyAsLong));
    }

    @Override
    public LongStream asLongStream() {
        return mapToLong(element -> element);
    }

    @Override
    public DoubleStream mapToDouble(IntToDoubleFunction mapper) {
        return DoubleStreamStandIn.over(elements.map(mapper::applyAsDouble));
    }

    @Override
    public DoubleStream asDoubleStream() {
        return mapToDouble(element -> element);
    }

    @Override
    public <U> Stream<U> mapToObj(IntFunction<? extends U> mapper) {
        return ObjectStreamStandIn.over(elements.map(mapper::apply));
    }

    @Override
    public Stream<Integer> boxed() {
        return mapToObj(element -> element);
    }

    @Override
    public IntStream flatMap(IntFunction<? extends IntStream> mapper) {
        return over(elements.map(mapper::apply).flatMap(inner -> inner == null ? null : elementsOf(inner.boxed())));
    }

    @Override
    public IntStream filter(IntPredicate test) {
        return over(elements.filter(test::test));
    }

    @Override
    public IntStream takeWhile(IntPredicate test) {
        return over(elements.takeWhile(test::test));
    }

    @Override
    public IntStream dropWhile(IntPredicate test) {
        return over(elements.dropWhile(test::test));
    }

    @Override
    public IntStream peek(IntConsumer action) {
        return over(elements.peek(action::accept));
    }

    @Override
    public IntStream limit(long count) {
        return over(elements.limit(count));
    }

    @Override
    public IntStream skip(long count) {
        return over(elements.skip(count));
    }

    @Override
    public IntStream sequential() {
        return this;
    }

    @Override
    public void forEach(IntConsumer action) {
        elements.forEach(action::accept);
    }

    @Override
    public void forEachOrdered(IntConsumer action) {
        forEach(action);
    }

    @Override
    public int[] toArray() {
        int[] values = new int[elements.room()];
        return Arrays.copyOf(values, elements.number((index, element) -> values[index] = element));
    }

    @Override
    public int reduce(int identity, IntBinaryOperator operator) {
        return elements.fold(identity, operator::applyAsInt);
    }

    @Override
    public OptionalInt reduce(IntBinaryOperator operator) {
        return optional(elements.reduce(operator::applyAsInt));
    }

    @Override
    public <R> R collect(Supplier<R> supplier, ObjIntConsumer<R> accumulator, BiConsumer<R, R> combiner) {
        Objects.requireNonNull(combiner);
        return elements.collect(supplier, accumulator::accept);
    }

    @Override
    public IntSummaryStatistics summaryStatistics() {
        return elements.collect(IntSummaryStatistics::new, IntSummaryStatistics::accept);
    }

    @Override
    public int sum() {
        return reduce(0, Integer::sum);
    }

    @Override
    public OptionalDouble average() {
        IntSummaryStatistics all = summaryStatistics();
        return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
    }

    @Override
    public OptionalInt min() {
        return reduce(Math::min);
    }

    @Override
    public OptionalInt max() {
        return reduce(Math::max);
    }

    @Override
    public long count() {
        return elements.count();
    }

    @Override
    public boolean anyMatch(IntPredicate test) {
        return elements.anyGives(true, test::test);
    }

    @Override
    public boolean allMatch(IntPredicate test) {
        return !elements.anyGives(false, test::test);
    }

    @Override
    public boolean noneMatch(IntPredicate test) {
        return !anyMatch(test);
    }

    @Override
    public OptionalInt findFirst() {
        return optional(elements.first());
    }

    @Override
    public OptionalInt findAny() {
        return findFirst();
    }

    private static OptionalInt optional(Pipeline.Found<Integer> found) {
        return found == null ? OptionalInt.empty() : OptionalInt.of(found.value);
    }
}
