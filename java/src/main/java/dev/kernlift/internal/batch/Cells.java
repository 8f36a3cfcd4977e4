package dev.kernlift.internal.batch;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Hands out the arrays of one element in which launches leave the results of reductions and of arithmetic on them.
 *
 * <p>A dead one can take another result at once, whereas freeing it would need a wait. A fault may take the batch back
 * to where it was alive, but then the later launch has stored nothing. A failure of the device takes the batch back
 * to its last commit, so each commit must {@link #forget} them.
 */
final class Cells implements Function<Class<?>, Object> {
    /** With those that are alive, it is fewer than make {@link Scratch} sweep. */
    private static final int FEWEST_TO_RECYCLE = 32;

    // These are null until one is wanted.
    private List<Object> used;
    private List<Object> spare;
    private int untilRecycling = FEWEST_TO_RECYCLE;

    /** An array for one value of this type, with any contents. */
    @Override
    public Object apply(Class<?> type) {
        if (used == null) {
            used = new ArrayList<>();
            spare = new ArrayList<>();
        }
        int place = spare.size() - 1;
        while (place >= 0 && spare.get(place).getClass().getComponentType() != type) {
            place--;
        }
        Object cell = place >= 0 ? spare.remove(place) : Array.newInstance(type, 1);
        used.add(cell);
        untilRecycling--;
        return cell;
    }

    boolean needsRecycling() {
        return untilRecycling <= 0;
    }

    /**
     * Takes back those that no promise among the roots needs. The newest stays, since its launch may be the one that is
     * being added. Needs: no pending launch.
     */
    void recycle(Consumer<Consumer<Object>> roots) {
        List<Object> alive = new ArrayList<>();
        alive.add(used.remove(used.size() - 1));
        Consumer<Object> keep = array -> {
            if (used.remove(array)) {
                alive.add(array);
            }
        };
        roots.accept(root -> {
            if (root instanceof Lazy) {
                ((Lazy) root).forEachArray(keep);
            }
        });
        spare.addAll(used);
        used = alive;
        untilRecycling = FEWEST_TO_RECYCLE;
    }

    /** Those that it has handed out are never used again. */
    void forget() {
        used = null;
        spare = null;
        untilRecycling = FEWEST_TO_RECYCLE;
    }
}
