package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.Atomics;
import dev.kernlift.internal.parallel.GroupStage;
import java.util.function.IntPredicate;

/** The stages of {@link Filter} for a GPU. A group takes a block. */
final class FilterInGroups {
    private FilterInGroups() {
    }

    /** Neighbours test neighbouring indices. OpenCL has no ballot, so they transpose their bits in local memory. */
    static final class Mark extends GroupStage {
        private final IntPredicate body;
        private final Filter.Marks marks;
        private final int[] columns_$local$ = LocalArrays.of("columns", int[].class, padded(WIDTH));
        private final int[] count_$local$ = LocalArrays.of("count", int[].class, 1);

        Mark(IntPredicate test, Filter.Marks marks) {
            super(marks.blocks);
            this.body = test;
            this.marks = marks;
        }

        @Override
        protected void run(int block) {
            int column = testColumn(block);
            columns_$local$[padded(lane())] = column;
            if (lane() == 0) {
                count_$local$[0] = 0;
            }
            barrier();
            if (lane() < marks.wordsPerBlock()) {
                int row = lane() / Filter.WORDS_PER_ROW;
                int first = lane() % Filter.WORDS_PER_ROW * Integer.SIZE;
                int bits = 0;
                for (int bit = 0; bit < Integer.SIZE; bit++) {
                    bits |= (columns_$local$[padded(first) + bit] >>> row & 1) << bit;
                }
                marks.words.put(block * marks.wordsPerBlock() + lane(), bits);
                Atomics.add(count_$local$, 0, Integer.bitCount(bits));
            }
            barrier();
            if (lane() == 0) {
                marks.counts[block] = count_$local$[0];
            }
        }

        @Override
        protected Object function() {
            return body;
        }

        /** The last row is apart, so that the loop has no branch and its loads are in flight together. */
        private int testColumn(int block) {
            int first = block * marks.rows;
            int fullRows = marks.size / WIDTH;
            int column = 0;
            for (int row = first; row < Math.min(first + marks.rows, fullRows); row++) {
                column |= (body.test(row * WIDTH + lane()) ? 1 : 0) << row - first;
            }
            int last = fullRows * WIDTH + lane();
            if (fullRows < first + marks.rows && last < marks.size && body.test(last)) {
                column |= 1 << fullRows - first;
            }
            return column;
        }
    }

    /** Each work item lists the bits of one word in local memory, and then neighbours store neighbouring indices. */
    static final class Compact extends GroupStage {
        private static final int MOST_INDICES = Filter.MOST_ROWS * WIDTH;

        private final Filter.Marks marks;
        private final int[] indices;
        private final int stored;
        private final GroupScan<Integer> counts = GroupScan.ofInts();
        private final char[] offsets_$local$ = LocalArrays.of("offsets", char[].class, MOST_INDICES);

        Compact(Filter.Marks marks, int[] indices, int stored) {
            super(marks.blocks);
            this.marks = marks;
            this.indices = indices;
            this.stored = stored;
        }

        @Override
        protected void run(int block) {
            int firstWord = block * marks.wordsPerBlock();
            int bits = lane() < marks.wordsPerBlock() ? marks.words.get(firstWord + lane()) : 0;
            int before = marks.counts[block];
            int next = counts.exclusive(Integer.bitCount(bits));
            for (int turn = 0; turn < Integer.SIZE && bits != 0; turn++, bits &= bits - 1) {
                offsets_$local$[next + turn & MOST_INDICES - 1] =
                        (char) (lane() * Integer.SIZE + Integer.numberOfTrailingZeros(bits));
            }
            barrier();
            int count = Math.min(Math.min(counts.total(), stored - before), MOST_INDICES);
            for (int place = lane(); place < count; place += WIDTH) {
                indices[Chunks.within(before + place, stored)] = firstWord * Integer.SIZE + offsets_$local$[place];
            }
        }
    }
}
