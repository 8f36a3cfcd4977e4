package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.parallel.GroupStage;
import dev.kernlift.internal.parallel.JavaLoops;
import dev.kernlift.internal.parallel.Pipeline;
import dev.kernlift.internal.parallel.Stage;
import dev.kernlift.internal.parallel.Workspace;
import java.nio.IntBuffer;
import java.util.Objects;
import java.util.function.IntPredicate;

/**
 * {@code Parallel.filter}. One launch tests each index and keeps a bit for it, with a count for each block of indices.
 * A second scans the counts, and a third writes the indices out.
 */
public final class Filter extends Pipeline<Integer> {
    /** A GPU's work item keeps one bit of an int for each row that it tests. */
    static final int MOST_ROWS = Integer.SIZE;
    static final int WORDS_PER_ROW = GroupStage.WIDTH / Integer.SIZE;

    private final IntPredicate test;
    private final int[] indices;
    private final int[] total = new int[1];

    /** The bits and the counts. A block has rows of as many indices as a group has work items. */
    static final class Marks {
        final int size;
        final int rows;
        final int blocks;
        /** Indices past the size have zeros. */
        final IntBuffer words;
        final int[] counts;

        Marks(int size, Workspace workspace) {
            this.size = size;
            // Few indices get short blocks, since each test may be slow.
            rows = Math.min(MOST_ROWS, Chunks.divideUp(size, Chunks.MOST * GroupStage.WIDTH));
            blocks = Chunks.divideUp(size, rows * GroupStage.WIDTH);
            words = workspace.take("words", IntBuffer.class, blocks * wordsPerBlock());
            counts = workspace.take("counts", int[].class, blocks);
        }

        int wordsPerBlock() {
            return rows * WORDS_PER_ROW;
        }
    }

    public Filter(int size, IntPredicate test, int[] indices) {
        super(size);
        this.test = checkFunction(test);
        this.indices = Objects.requireNonNull(indices, "the array of indices is null");
    }

    @Override
    protected Stage stage(int number, Workspace workspace) {
        Marks marks = new Marks(size, workspace);
        if (number < 2) {
            return number == 0 ? new Mark(test, marks) : new RowScan(marks.counts, 1, marks.blocks, total, true);
        }
        int stored = Math.min(total[0], indices.length);
        return number == 2 && stored > 0 ? new Compact(marks, indices, stored) : null;
    }

    @Override
    protected Integer result() {
        if (total[0] > indices.length) {
            throw new ArrayIndexOutOfBoundsException(
                    "Index " + indices.length + " out of bounds for length " + indices.length);
        }
        return total[0];
    }

    @Override
    protected Integer runWithinOneItem() {
        int count = 0;
        for (int index = 0; index < size; index++) {
            if (test.test(index)) {
                indices[count++] = index;
            }
        }
        return count;
    }

    @Override
    protected Object body() {
        return test;
    }

    private static final class Mark extends Stage {
        private final IntPredicate body;
        private final Marks marks;

        Mark(IntPredicate test, Marks marks) {
            super(marks.blocks);
            this.body = test;
            this.marks = marks;
        }

        @Override
        protected void run(int block) {
            mark(null, block);
        }

        @Override
        protected void runInJava(JavaLoops loops, int block) {
            mark(loops, block);
        }

        /** A device has no loops to be given. */
        private void mark(JavaLoops loops, int block) {
            int fullWords = marks.size / Integer.SIZE;
            int count = 0;
            for (int word = block * marks.wordsPerBlock(); word < (block + 1) * marks.wordsPerBlock(); word++) {
                int bits = 0;
                if (word < fullWords) {
                    bits = mask(loops, word * Integer.SIZE, Integer.SIZE);
                } else if (word == fullWords) {
                    bits = mask(loops, fullWords * Integer.SIZE, marks.size % Integer.SIZE);
                }
                marks.words.put(word, bits);
                count += Integer.bitCount(bits);
            }
            marks.counts[block] = count;
        }

        private int mask(JavaLoops loops, int begin, int count) {
            if (loops != null) {
                return loops.mask(body, begin, count);
            }
            int bits = 0;
            for (int bit = 0; bit < count; bit++) {
                bits |= (body.test(begin + bit) ? 1 : 0) << bit;
            }
            return bits;
        }

        @Override
        protected GroupStage inGroups(DeviceInfo device) {
            return new FilterInGroups.Mark(body, marks);
        }

        @Override
        protected Object function() {
            return body;
        }
    }

    private static final class Compact extends Stage {
        private final Marks marks;
        private final int[] indices;
        private final int stored;

        Compact(Marks marks, int[] indices, int stored) {
            super(marks.blocks);
            this.marks = marks;
            this.indices = indices;
            this.stored = stored;
        }

        @Override
        protected void run(int block) {
            int next = marks.counts[block];
            for (int word = block * marks.wordsPerBlock(); word < (block + 1) * marks.wordsPerBlock(); word++) {
                int bits = marks.words.get(word);
                for (int left = Integer.bitCount(bits); left > 0; left--, next++, bits &= bits - 1) {
                    if (next >= 0 && next < stored) {
                        indices[next] = word * Integer.SIZE + Integer.numberOfTrailingZeros(bits);
                    }
                }
            }
        }

        @Override
        protected GroupStage inGroups(DeviceInfo device) {
            return new FilterInGroups.Compact(marks, indices, stored);
        }
    }
}
