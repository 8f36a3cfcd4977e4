package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Pipeline;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** Makes the pipelines for the calls that a batch has taken. */
public final class Primitives {
    /** Of those methods of {@code Parallel}. */
    public static final Set<String> NAMES = Set.of("reduce", "prefixSum", "filter", "sort");

    private Primitives() {
    }

    /** For the boxed arguments of such a method. Null if they are wrong, so that the method would throw. */
    @SuppressWarnings("unchecked")
    public static Pipeline<?> of(String method, Object[] arguments) {
        try {
            switch (method) {
                case "reduce":
                    return new Reduction<>((Integer) arguments[0], arguments[1], (IntFunction<Object>) arguments[2],
                            (BinaryOperator<Object>) arguments[3]);
                case "filter":
                    return new Filter((Integer) arguments[0], (IntPredicate) arguments[1], (int[]) arguments[2]);
                case "prefixSum":
                    return new PrefixSum<>(numbersOf(arguments[0]));
                default:
                    return arguments.length == 1 ? new Sort(numbersOf(arguments[0]))
                            : new Sort(numbersOf(arguments[0]), (int[]) arguments[1]);
            }
        } catch (NullPointerException | IllegalArgumentException wrong) {
            return null;
        }
    }

    private static Numbers<?> numbersOf(Object array) {
        if (array instanceof int[]) {
            return new Ints((int[]) array);
        }
        if (array instanceof long[]) {
            return new Longs((long[]) array);
        }
        return array instanceof float[] ? new Floats((float[]) array) : new Doubles((double[]) array);
    }
}
