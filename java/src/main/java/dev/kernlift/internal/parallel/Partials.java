package dev.kernlift.internal.parallel;

import dev.kernlift.internal.launch.BatchQueue;
import java.lang.reflect.Array;
import java.util.function.Consumer;

/** The arrays for the partial results of one batch's reductions. Its launches run in order, so all can share them. */
public final class Partials {
    /** For each of the three rounds, one of longs and one of doubles; or null. */
    private final Object[] arrays = new Object[6];
    private final Consumer<Object> outgrown;

    /** @param outgrown is given each array that has been replaced by a longer one */
    public Partials(Consumer<Object> outgrown) {
        this.outgrown = outgrown;
    }

    /** Frees the device's copies. */
    public void dropFrom(BatchQueue queue) {
        for (Object array : arrays) {
            if (array != null) {
                queue.drop(array);
            }
        }
    }

    Object arrayFor(Fold fold) {
        int place = 2 * (fold.stored.number - 1) + (fold instanceof LongFold ? 0 : 1);
        Object array = arrays[place];
        if (array == null || Array.getLength(array) < fold.stored.items()) {
            if (array != null) {
                outgrown.accept(array);
            }
            array = Array.newInstance(fold.resultType(), fold.stored.items());
            arrays[place] = array;
        }
        return array;
    }
}
