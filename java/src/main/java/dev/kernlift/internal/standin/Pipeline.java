package dev.kernlift.internal.standin;

import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The elements of a sequential stream on a device, with the operations that all kinds of stream share. Each stage wraps
 * the fold of the stage before it. Boxes and lambdas cost a device nothing, so a whole pipeline becomes one loop.
 *
 * @param <T> the class of the elements, or of their boxes
 */
final class Pipeline<T> {
    private static final long UNBOUNDED = Long.MAX_VALUE;
    /** Whether the JDK's {@code limit} and {@code skip} keep a size known. */
    private static final boolean SLICES_ARE_SIZED = Runtime.version().feature() >= 17;

    private final Source<T> source;
    /** There are no more elements than this. */
    private final long bound;
    /** Whether there are exactly so many. */
    private final boolean isSized;
    /** In an array, so that the pipeline itself never changes and needs no identity. */
    private final boolean[] isUsed = new boolean[1];

    private interface Source<T> {
        /** Steps through the elements until they end or the result so far is final. */
        Object fold(Object start, BiFunction<Object, T, Object> step, Predicate<Object> isFinal);
    }

    /** An element that has been found, which may be null. */
    static final class Found<T> {
        final T value;

        Found(T value) {
            this.value = value;
        }
    }

    private Pipeline(Source<T> source, long bound, boolean isSized) {
        this.source = source;
        this.bound = bound;
        this.isSized = isSized;
    }

    /** The element for each index from {@code from} up to but not including {@code to}. */
    static <T> Pipeline<T> indexed(int from, int to, IntFunction<T> element) {
        return new Pipeline<>((start, step, isFinal) -> {
            Object result = start;
            for (int index = from; index < to && !isFinal.test(result); index++) {
                result = step.apply(result, element.apply(index));
            }
            return result;
        }, Math.max((long) to - from, 0), true);
    }

    /** The numbers from {@code first} to {@code last}, both included. */
    static Pipeline<Long> counting(long first, long last) {
        long size = first > last ? 0 : last - first + 1;
        boolean isSized = first > last || size > 0;
        return new Pipeline<>((start, step, isFinal) -> {
            Object result = start;
            for (long number = first; number <= last && !isFinal.test(result); number++) {
                result = step.apply(result, number);
                if (number == Long.MAX_VALUE) {
                    break;
                }
            }
            return result;
        }, isSized ? size : UNBOUNDED, isSized);
    }

    static <T> Pipeline<T> iterate(T seed, Predicate<T> hasNext, UnaryOperator<T> next) {
        return new Pipeline<>((start, step, isFinal) -> {
            Object result = start;
            T element = seed;
            for (boolean isFirst = true; !isFinal.test(result); isFirst = false) {
                element = isFirst ? element : next.apply(element);
                if (!hasNext.test(element)) {
                    break;
                }
                result = step.apply(result, element);
            }
            return result;
        }, UNBOUNDED, false);
    }

    <R> Pipeline<R> map(Function<? super T, ? extends R> mapper) {
        Source<T> earlier = use();
        return new Pipeline<>((start, step, isFinal) ->
                earlier.fold(start, (result, element) -> step.apply(result, mapper.apply(element)), isFinal),
                bound, isSized);
    }

    /** The mapper gives null for no elements. */
    <R> Pipeline<R> flatMap(Function<T, Pipeline<R>> mapper) {
        Source<T> earlier = use();
        return new Pipeline<>((start, step, isFinal) -> earlier.fold(start, (result, element) -> {
            Pipeline<R> inner = mapper.apply(element);
            return inner == null ? result : inner.use().fold(result, step, isFinal);
        }, isFinal), UNBOUNDED, false);
    }

    Pipeline<T> peek(Consumer<? super T> action) {
        return map(element -> {
            action.accept(element);
            return element;
        });
    }

    Pipeline<T> filter(Predicate<? super T> test) {
        Source<T> earlier = use();
        return new Pipeline<>((start, step, isFinal) -> earlier.fold(start,
                (result, element) -> test.test(element) ? step.apply(result, element) : result, isFinal), bound, false);
    }

    Pipeline<T> limit(long count) {
        long[] left = {requireCount(count)};
        Source<T> earlier = use();
        return new Pipeline<>((start, step, isFinal) -> earlier.fold(start, (result, element) -> {
            left[0]--;
            return step.apply(result, element);
        }, result -> left[0] == 0 || isFinal.test(result)), Math.min(bound, count), isSized && SLICES_ARE_SIZED);
    }

    Pipeline<T> skip(long count) {
        long[] left = {requireCount(count)};
        Source<T> rest = filter(element -> left[0]-- <= 0).use();
        return new Pipeline<>(rest, isSized ? Math.max(bound - count, 0) : bound, isSized && SLICES_ARE_SIZED);
    }

    Pipeline<T> takeWhile(Predicate<? super T> test) {
        boolean[] hasEnded = new boolean[1];
        Source<T> earlier = use();
        return new Pipeline<>((start, step, isFinal) -> earlier.fold(start, (result, element) -> {
            hasEnded[0] = !test.test(element);
            return hasEnded[0] ? result : step.apply(result, element);
        }, result -> hasEnded[0] || isFinal.test(result)), bound, false);
    }

    Pipeline<T> dropWhile(Predicate<? super T> test) {
        boolean[] hasBegun = new boolean[1];
        return filter(element -> {
            hasBegun[0] = hasBegun[0] || !test.test(element);
            return hasBegun[0];
        });
    }

    <R> R fold(R start, BiFunction<R, ? super T, R> step) {
        return fold(start, step, result -> false);
    }

    void forEach(Consumer<? super T> action) {
        collect(() -> action, Consumer::accept);
    }

    <R> R collect(Supplier<R> supplier, BiConsumer<R, ? super T> accumulator) {
        return fold(Objects.requireNonNull(supplier).get(), (container, element) -> {
            accumulator.accept(container, element);
            return container;
        });
    }

    /** Null if there are no elements; likewise {@link #first}. */
    Found<T> reduce(BiFunction<T, T, T> operator) {
        return fold(null, (Found<T> found, T element) ->
                new Found<>(found == null ? element : operator.apply(found.value, element)));
    }

    Found<T> first() {
        return fold(null, (Found<T> found, T element) -> new Found<>(element), found -> found != null);
    }

    /** Whether the test gives {@code wanted} for any element. */
    boolean anyGives(boolean wanted, Predicate<? super T> test) {
        return fold(false, (found, element) -> test.test(element) == wanted, found -> found);
    }

    /** As in the JDK, the stages do not run if the count is known without them. */
    long count() {
        long counted = fold(0L, (count, element) -> count + 1, count -> isSized);
        return isSized ? bound : counted;
    }

    /** The length of an array that is long enough for all elements. */
    int room() {
        return (int) Math.min(bound, Integer.MAX_VALUE);
    }

    /** Gives each element to the action with its index, and gives their number in a form that a launch can bound. */
    int number(BiConsumer<Integer, T> action) {
        int count = fold(0, (index, element) -> {
            action.accept(index, element);
            return index + 1;
        });
        return Math.min(count, room());
    }

    @SuppressWarnings("unchecked") // Every result is the start or comes from the step.
    private <R> R fold(R start, BiFunction<R, ? super T, R> step, Predicate<R> isFinal) {
        return (R) use().fold(start, (BiFunction<Object, T, Object>) step, (Predicate<Object>) isFinal);
    }

    private Source<T> use() {
        if (isUsed[0]) {
            throw new IllegalStateException("stream has already been operated upon or closed");
        }
        isUsed[0] = true;
        return source;
    }

    private static long requireCount(long count) {
        if (count < 0) {
            throw new IllegalArgumentException(Long.toString(count));
        }
        return count;
    }
}
