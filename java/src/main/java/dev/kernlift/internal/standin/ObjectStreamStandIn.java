package dev.kernlift.internal.standin;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A device's {@link Stream}.
 *
 * @param <T> the class of the elements
 */
abstract class ObjectStreamStandIn<T> extends StreamStandIn<T> implements Stream<T> {
    ObjectStreamStandIn() {
    }

    static <E> Stream<E> over(Pipeline<E> elements) {
        return StreamStandIn.<ObjectStreamStandIn<E>>make(ObjectStreamStandIn.class, elements);
    }

    static <E> Stream<E> stream(E[] values) {
        return stream(values, 0, values.length);
    }

    static <E> Stream<E> stream(E[] values, int from, int to) {
        checkRange(values.length, from, to);
        return over(Pipeline.indexed(from, to, index -> values[index]));
    }

    @Override
    public <R> Stream<R> map(Function<? super T, ? extends R> mapper) {
        return over(elements.map(mapper::apply));
    }

    @Override
    public IntStream mapToInt(ToIntFunction<? super T> mapper) {
        return IntStreamStandIn.over(elements.map(mapper::applyAsInt));
    }

    @Override
    public LongStream mapToLong(ToLongFunction<? super T> mapper) {
        return LongStreamStandIn.over(elements.map(mapper::applyAsLong));
    }

    @Override
    public DoubleStream mapToDouble(ToDoubleFunction<? super T> mapper) {
        return DoubleStreamStandIn.over(elements.map(mapper::applyAsDouble));
    }

    @Override
    public <R> Stream<R> flatMap(Function<? super T, ? extends Stream<? extends R>> mapper) {
        Pipeline<Stream<? extends R>> streams = elements.map(mapper::apply);
        return over(streams.flatMap(inner -> inner == null ? null : elementsOf(inner)));
    }

    @Override
    public Stream<T> filter(Predicate<? super T> test) {
        return over(elements.filter(test::test));
    }

    @Override
    public Stream<T> takeWhile(Predicate<? super T> test) {
        return over(elements.takeWhile(test::test));
    }

    @Override
    public Stream<T> dropWhile(Predicate<? super T> test) {
        return over(elements.dropWhile(test::test));
    }

    @Override
    public Stream<T> peek(Consumer<? super T> action) {
        return over(elements.peek(action::accept));
    }

    @Override
    public Stream<T> limit(long count) {
        return over(elements.limit(count));
    }

    @Override
    public Stream<T> skip(long count) {
        return over(elements.skip(count));
    }

    @Override
    public Stream<T> sequential() {
        return this;
    }

    @Override
    public void forEach(Consumer<? super T> action) {
        elements.forEach(action::accept);
    }

    @Override
    public void forEachOrdered(Consumer<? super T> action) {
        forEach(action);
    }

    @Override
    public T reduce(T identity, BinaryOperator<T> operator) {
        return elements.fold(identity, operator::apply);
    }

    @Override
    public Optional<T> reduce(BinaryOperator<T> operator) {
        return optional(elements.reduce(operator::apply));
    }

    @Override
    public Optional<T> min(Comparator<? super T> order) {
        return reduce(BinaryOperator.minBy(order));
    }

    @Override
    public Optional<T> max(Comparator<? super T> order) {
        return reduce(BinaryOperator.maxBy(order));
    }

    @Override
    public long count() {
        return elements.count();
    }

    @Override
    public boolean anyMatch(Predicate<? super T> test) {
        return elements.anyGives(true, test::test);
    }

    @Override
    public boolean allMatch(Predicate<? super T> test) {
        return !elements.anyGives(false, test::test);
    }

    @Override
    public boolean noneMatch(Predicate<? super T> test) {
        return !anyMatch(test);
    }

    @Override
    public Optional<T> findFirst() {
        return optional(elements.first());
    }

    @Override
    public Optional<T> findAny() {
        return findFirst();
    }

    private static <E> Optional<E> optional(Pipeline.Found<E> found) {
        return found == null ? Optional.empty() : Optional.of(found.value);
    }
}
