package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.GroupStage;

/**
 * The stages of {@link PrefixSum} for a GPU. A group takes a chunk, tile by tile. Neighbours load and store
 * neighbouring elements, and in between each work item scans a run in local memory.
 */
abstract class PrefixSumInGroups<T> extends GroupStage {
    private static final int RUN = PrefixSum.RUN;
    private static final int TILE = PrefixSum.TILE;

    final Numbers<T> numbers;
    final Chunks chunks;
    final Numbers<T> totals;
    final Numbers<T> staged;
    final GroupScan<T> runs;

    private PrefixSumInGroups(int groups, Numbers<T> numbers, Chunks chunks, Numbers<T> totals) {
        super(groups);
        this.numbers = numbers;
        this.chunks = chunks;
        this.totals = totals;
        staged = numbers.local("staged", padded(TILE));
        runs = new GroupScan<>(numbers);
    }

    /** Leaves the sums within each run in {@link #staged}, and those of the runs in {@link #runs}. */
    final void scanTile(int tile, boolean keepsSums) {
        int begin = tile * TILE;
        if (begin <= chunks.size - TILE) {
            // With no branch, the loads are in flight together.
            for (int turn = 0; turn < RUN; turn++) {
                staged.set(padded(turn * WIDTH + lane()), numbers.get(begin + turn * WIDTH + lane()));
            }
        } else {
            for (int offset = lane(); offset < TILE; offset += WIDTH) {
                staged.set(padded(offset), offset < chunks.size - begin ? numbers.get(begin + offset) : numbers.zero());
            }
        }
        barrier();
        T sum = numbers.zero();
        for (int turn = 0; turn < RUN; turn++) {
            int place = padded(lane() * RUN + turn);
            sum = numbers.add(sum, staged.get(place));
            if (keepsSums) {
                staged.set(place, sum);
            }
        }
        runs.scan(sum);
    }

    static final class Totals<T> extends PrefixSumInGroups<T> {
        Totals(Numbers<T> numbers, Chunks chunks, Numbers<T> totals) {
            super(chunks.count - 1, numbers, chunks, totals);
        }

        @Override
        protected void run(int chunk) {
            T sum = numbers.zero() instanceof Float || numbers.zero() instanceof Double
                    ? sumInOrder(chunk) : sumInAnyOrder(chunk);
            if (lane() == 0) {
                totals.set(chunk, sum);
            }
        }

        private T sumInOrder(int chunk) {
            T sum = numbers.zero();
            for (int tile = chunks.firstTile(chunk); tile < chunks.firstTile(chunk + 1); tile++) {
                scanTile(tile, false);
                sum = numbers.add(sum, runs.total());
            }
            return sum;
        }

        /** It goes backwards, which leaves the tiles that the scan needs first in the cache. */
        private T sumInAnyOrder(int chunk) {
            T sum = numbers.zero();
            for (int done = 0; done < chunks.tilesPerChunk; done++) {
                int begin = (chunks.firstTile(chunk + 1) - 1 - done) * TILE;
                for (int turn = 0; turn < RUN; turn++) {
                    sum = numbers.add(sum, numbers.get(begin + turn * WIDTH + lane()));
                }
            }
            runs.scan(sum);
            return runs.total();
        }
    }

    static final class Scan<T> extends PrefixSumInGroups<T> {
        Scan(Numbers<T> numbers, Chunks chunks, Numbers<T> totals) {
            super(chunks.count, numbers, chunks, totals);
        }

        @Override
        protected void run(int chunk) {
            T before = sumOfChunksBefore(chunk);
            T tiles = numbers.zero();
            for (int tile = chunks.firstTile(chunk); tile < chunks.endTile(chunk); tile++) {
                scanTile(tile, true);
                for (int turn = 0; turn < RUN; turn++) {
                    int offset = turn * WIDTH + lane();
                    T inTile = runs.sumBefore(offset / RUN, staged.get(padded(offset)));
                    if (tile * TILE + offset < chunks.size) {
                        numbers.set(tile * TILE + offset, numbers.add(before, numbers.add(tiles, inTile)));
                    }
                }
                tiles = numbers.add(tiles, runs.total());
            }
        }

        /** The group fetches the totals, and one work item adds them from left to right. */
        private T sumOfChunksBefore(int chunk) {
            for (int earlier = lane(); earlier < chunk; earlier += WIDTH) {
                staged.set(earlier, totals.get(earlier));
            }
            barrier();
            if (lane() == 0) {
                T sum = numbers.zero();
                for (int earlier = 0; earlier < chunk; earlier++) {
                    sum = numbers.add(sum, staged.get(earlier));
                }
                staged.set(0, sum);
            }
            barrier();
            T sum = staged.get(0);
            barrier();
            return sum;
        }
    }
}
