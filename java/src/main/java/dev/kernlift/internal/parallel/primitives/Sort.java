package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.parallel.Pipeline;
import dev.kernlift.internal.parallel.Stage;
import dev.kernlift.internal.parallel.Workspace;
import java.util.Objects;

/**
 * {@code Parallel.sort}: a radix sort of the keys' {@link Numbers#code}s, from the lowest byte to the highest. For each
 * byte it counts the digits in each chunk, scans the counts, and moves the keys. It works on copies, so that the user's
 * arrays cross to a device once each way and stay whole until the last launch.
 */
public final class Sort extends Pipeline<Void> {
    /** Up to so many keys, comparing all pairs is quicker than the launches of the passes. */
    private static final int MOST_TO_RANK = 512;
    private static final int STAGES_PER_PASS = 3;

    private final Entries entries;

    public Sort(Numbers<?> keys) {
        super(keys.length());
        entries = new Entries(keys, null);
    }

    public Sort(Numbers<?> keys, int[] values) {
        super(keys.length());
        entries = new Entries(keys, Objects.requireNonNull(values, "the array of values is null"));
        if (values.length != size) {
            throw new IllegalArgumentException("there are " + size + " keys, and " + values.length + " values");
        }
    }

    @Override
    protected Stage stage(int number, Workspace workspace) {
        Codes even = new Codes(entries, workspace, "even");
        int last = size <= MOST_TO_RANK ? 1 : 1 + entries.keys.bytes() * STAGES_PER_PASS;
        if (number >= last) {
            return number == last ? new CopyOut(even, entries, size) : null;
        }
        if (number == 0) {
            return last == 1 ? new Rank(entries, even, size) : new CopyIn(entries, even, size);
        }
        Codes odd = new Codes(entries, workspace, "odd");
        int place = (number - 1) / STAGES_PER_PASS;
        RadixPass pass = new RadixPass(place % 2 == 0 ? even : odd, place % 2 == 0 ? odd : even, size,
                place * Byte.SIZE, workspace);
        int step = (number - 1) % STAGES_PER_PASS;
        return step == 0 ? pass.count() : step == 1 ? pass.scan() : pass.scatter();
    }

    @Override
    protected Void result() {
        return null;
    }

    /** Shell's sort. With values it makes only the last pass, an insertion sort, which is stable. */
    @Override
    protected Void runWithinOneItem() {
        int gap = 1;
        while (entries.values == null && gap < size / 9) {
            gap = 3 * gap + 1;
        }
        for (; gap > 0; gap /= 3) {
            for (int next = gap; next < size; next++) {
                for (int index = next; index >= gap && entries.rank(index) < entries.rank(index - gap); index -= gap) {
                    entries.swap(index, index - gap);
                }
            }
        }
        return null;
    }

    @Override
    protected Object body() {
        return entries.keys;
    }

    @Override
    protected String builtInName() {
        return "Parallel.sort(" + entries.keys.array().getClass().getSimpleName() + ")";
    }

    @Override
    protected boolean changesResident() {
        return BatchQueue.isResident(entries.keys.array())
                || entries.values != null && BatchQueue.isResident(entries.values);
    }

    private static final class CopyIn extends Stage {
        private final Entries from;
        private final Codes to;

        CopyIn(Entries from, Codes to, int size) {
            super(size);
            this.from = from;
            this.to = to;
        }

        @Override
        protected void run(int index) {
            to.set(index, from.keys.code(index), from.value(index));
        }
    }

    private static final class CopyOut extends Stage {
        private final Codes from;
        private final Entries to;

        CopyOut(Codes from, Entries to, int size) {
            super(size);
            this.from = from;
            this.to = to;
        }

        @Override
        protected void run(int index) {
            to.set(index, from.code(index), from.value(index));
        }
    }

    /** Puts each key behind all that are less, and all equal ones that came before it. */
    private static final class Rank extends Stage {
        private final Entries from;
        private final Codes to;
        private final int size;

        Rank(Entries from, Codes to, int size) {
            super(size);
            this.from = from;
            this.to = to;
            this.size = size;
        }

        @Override
        protected void run(int index) {
            long own = from.rank(index);
            int place = 0;
            for (int other = 0; other < size; other++) {
                long rank = from.rank(other);
                place += rank < own | rank == own & other < index ? 1 : 0;
            }
            to.set(Chunks.within(place, size), from.keys.code(index), from.value(index));
        }
    }
}
