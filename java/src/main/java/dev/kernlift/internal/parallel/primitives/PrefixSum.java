package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.parallel.GroupStage;
import dev.kernlift.internal.parallel.Pipeline;
import dev.kernlift.internal.parallel.Stage;
import dev.kernlift.internal.parallel.Workspace;

/**
 * {@code Parallel.prefixSum}. One launch adds up each chunk, and a second scans each from the sum of those before it.
 *
 * <p>Programs rely on the order for their bits, and docs/primitives.md states it. Runs make rows, rows make tiles, and
 * tiles make chunks. At each level, an element's sum within its part is added to that of the parts before.
 */
public final class PrefixSum<T> extends Pipeline<Void> {
    static final int RUN = 8;
    static final int ROW = 16 * RUN;
    static final int TILE = 16 * ROW;
    /** Each work item adds up the totals before its first chunk, which must not take longer than its chunks. */
    private static final int CHUNKS_PER_ITEM = 4;

    private final Numbers<T> numbers;

    public PrefixSum(Numbers<T> numbers) {
        super(numbers.length());
        this.numbers = numbers;
    }

    @Override
    protected Stage stage(int number, Workspace workspace) {
        Chunks chunks = new Chunks(size, TILE);
        Numbers<T> totals = numbers.scratch(workspace, "totals", chunks.count);
        int last = chunks.count > 1 ? 1 : 0;
        return number < last ? new Totals<>(numbers, chunks, totals)
                : number == last ? new Scan<>(numbers, chunks, totals) : null;
    }

    @Override
    protected Void result() {
        return null;
    }

    @Override
    protected Void runWithinOneItem() {
        Chunks chunks = new Chunks(Math.max(size, 1), TILE);
        T before = numbers.zero();
        for (int chunk = 0; size > 0 && chunk < chunks.count; chunk++) {
            before = scanChunk(numbers, chunks, chunk, before);
        }
        return null;
    }

    @Override
    protected Object body() {
        return numbers;
    }

    @Override
    protected String builtInName() {
        return "Parallel.prefixSum(" + numbers.array().getClass().getSimpleName() + ")";
    }

    @Override
    protected boolean changesResident() {
        return BatchQueue.isResident(numbers.array());
    }

    /** Gives the last sum. */
    private static <T> T scanChunk(Numbers<T> numbers, Chunks chunks, int chunk, T before) {
        T tiles = numbers.zero();
        for (int tile = chunks.firstTile(chunk); tile < chunks.endTile(chunk); tile++) {
            int begin = tile * TILE;
            tiles = numbers.add(tiles, numbers.scanTile(begin, Math.min(TILE, chunks.size - begin), before, tiles));
        }
        return numbers.add(before, tiles);
    }

    /** Adds up each chunk but the last, so all its tiles are full. */
    private static final class Totals<T> extends Stage {
        private final Numbers<T> numbers;
        private final Chunks chunks;
        private final Numbers<T> totals;

        Totals(Numbers<T> numbers, Chunks chunks, Numbers<T> totals) {
            super(chunks.count - 1);
            this.numbers = numbers;
            this.chunks = chunks;
            this.totals = totals;
        }

        @Override
        protected void run(int chunk) {
            T sum = numbers.zero();
            for (int tile = chunks.firstTile(chunk); tile < chunks.firstTile(chunk + 1); tile++) {
                sum = numbers.add(sum, numbers.sumTile(tile * TILE, TILE));
            }
            totals.set(chunk, sum);
        }

        @Override
        protected GroupStage inGroups(DeviceInfo device) {
            return new PrefixSumInGroups.Totals<>(numbers, chunks, totals);
        }
    }

    private static final class Scan<T> extends Stage {
        private final Numbers<T> numbers;
        private final Chunks chunks;
        private final Numbers<T> totals;

        Scan(Numbers<T> numbers, Chunks chunks, Numbers<T> totals) {
            super(Chunks.divideUp(chunks.count, CHUNKS_PER_ITEM));
            this.numbers = numbers;
            this.chunks = chunks;
            this.totals = totals;
        }

        @Override
        protected void run(int item) {
            int first = item * CHUNKS_PER_ITEM;
            T before = numbers.zero();
            for (int chunk = 0; chunk < first; chunk++) {
                before = numbers.add(before, totals.get(chunk));
            }
            for (int chunk = first; chunk < first + CHUNKS_PER_ITEM; chunk++) {
                before = scanChunk(numbers, chunks, chunk, before);
            }
        }

        @Override
        protected GroupStage inGroups(DeviceInfo device) {
            return new PrefixSumInGroups.Scan<>(numbers, chunks, totals);
        }
    }
}
