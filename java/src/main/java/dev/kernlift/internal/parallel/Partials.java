package dev.kernlift.internal.parallel;

import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The arrays for the partial results of one batch's reductions. Its launches run in order, so all can share them. */
public final class Partials {
    private final Map<List<Object>, Object> arrays = new HashMap<>();
    private final Consumer<Object> outgrown;

    /** @param outgrown is given each array that has been replaced by a longer one */
    public Partials(Consumer<Object> outgrown) {
        this.outgrown = outgrown;
    }

    public void forEach(Consumer<Object> use) {
        arrays.values().forEach(use);
    }

    Object arrayFor(Fold fold) {
        List<Object> key = List.of(fold.resultType(), fold.stored.number);
        Object array = arrays.get(key);
        if (array == null || Array.getLength(array) < fold.stored.items()) {
            if (array != null) {
                outgrown.accept(array);
            }
            array = Array.newInstance(fold.resultType(), fold.stored.items());
            arrays.put(key, array);
        }
        return array;
    }
}
