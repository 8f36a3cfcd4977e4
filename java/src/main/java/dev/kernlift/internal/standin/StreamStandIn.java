package dev.kernlift.internal.standin;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a device has in the place of one of the JDK's streams. The subclasses stay abstract: the translator makes their
 * objects all the same, and refuses the operations that they lack. Their static methods stand in for those of the
 * same name that give such a stream.
 *
 * @param <T> the class of the elements, or of their boxes
 */
public abstract class StreamStandIn<T> {
    /** The translator sets it. */
    Pipeline<T> elements;

    StreamStandIn() {
    }

    /** Naming the subclasses here keeps a tool that drops unused classes from a jar from dropping them. */
    static List<Class<?>> kinds() {
        return List.of(IntStreamStandIn.class, LongStreamStandIn.class, DoubleStreamStandIn.class,
                ObjectStreamStandIn.class);
    }

    /** The translator supplies this. */
    static native <S> S make(Class<? super S> kind, Pipeline<?> elements);

    /** A stream that Java has made is refused for the call. */
    @SuppressWarnings("unchecked")
    static <E> Pipeline<E> elementsOf(Stream<? extends E> stream) {
        return ((StreamStandIn<E>) stream.sequential()).elements;
    }

    /** Throws what {@code Arrays.stream} throws for a bad range. */
    static void checkRange(int length, int from, int to) {
        if (from > to) {
            throw new ArrayIndexOutOfBoundsException("origin(" + from + ") > fence(" + to + ")");
        }
        if (from < 0 || to > length) {
            throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
        }
    }
}
