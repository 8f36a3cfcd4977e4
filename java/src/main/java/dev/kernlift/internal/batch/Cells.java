package dev.kernlift.internal.batch;

import java.util.Arrays;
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

    /** Those in use, the spare ones, and then nulls. It is null until one is wanted. */
    private Object[] cells;
    private int used;
    private int untilRecycling = FEWEST_TO_RECYCLE;

    /** An array for one long or double, with any contents. */
    @Override
    public Object apply(Class<?> type) {
        boolean wantsLong = type == long.class;
        if (cells == null) {
            cells = new Object[2 * FEWEST_TO_RECYCLE];
        }
        int place = used;
        while (place < cells.length && cells[place] != null && (cells[place] instanceof long[]) != wantsLong) {
            place++;
        }
        if (place == cells.length) {
            cells = Arrays.copyOf(cells, 2 * place);
        }
        if (cells[place] == null) {
            cells[place] = wantsLong ? new long[1] : new double[1];
        }
        untilRecycling--;
        return use(place);
    }

    boolean needsRecycling() {
        return untilRecycling <= 0;
    }

    /**
     * Takes back those that no promise among the roots needs. The newest stays, since its launch may be the one that is
     * being added. Needs: no pending launch.
     */
    void recycle(Consumer<Consumer<Object>> roots) {
        int end = used;
        used = 0;
        use(end - 1);
        Consumer<Object> keep = array -> {
            for (int place = used; place < end; place++) {
                if (cells[place] == array) {
                    use(place);
                }
            }
        };
        roots.accept(root -> {
            if (root instanceof Lazy) {
                ((Lazy) root).forEachArray(keep);
            }
        });
        untilRecycling = FEWEST_TO_RECYCLE;
    }

    /** Those that it has handed out are never used again. */
    void forget() {
        cells = null;
        used = 0;
        untilRecycling = FEWEST_TO_RECYCLE;
    }

    private Object use(int place) {
        Object cell = cells[place];
        cells[place] = cells[used];
        cells[used++] = cell;
        return cell;
    }
}
