package dev.kernlift.internal.parallel;

/**
 * One step in the order of a reduction, which programs rely on for their bits and docs/parallel.md states.
 *
 * <p>The values are laid out in rows of {@link #lanes}, and the rows in blocks of {@link #depth}. Each lane of each
 * block is combined from the identity, top to bottom, into one value of the next round. With one lane, only neighbours
 * meet. With several, neighbouring work items read neighbouring values, but the operator must be commutative.
 */
final class Round {
    /** The depth of the second round, and so the size of a GPU's work group, which takes one block of it. */
    static final int GROUP = 256;
    /** Enough work items to fill a large GPU. */
    private static final int MOST_ITEMS = 1 << 18;
    /** The most values that the last round has. */
    static final int MOST_IN_LAST = MOST_ITEMS / GROUP;

    /** From 1 to 3. */
    final int number;
    final int count;
    final int lanes;
    final int depth;
    /** The last may be incomplete, and has the incomplete row if there is one. */
    final int blocks;
    /** Within its block. */
    private final int placeOfLastRow;
    private final int laneBits;

    private Round(int number, int count, int lanes, int depth) {
        this.number = number;
        this.count = count;
        this.lanes = lanes;
        this.depth = depth;
        this.laneBits = Integer.numberOfTrailingZeros(lanes);
        this.blocks = divideUp(divideUp(count, lanes), depth);
        this.placeOfLastRow = fullRows() % depth;
    }

    /** The round over the user's terms, of which there is at least one. */
    static Round first(int terms, boolean commutes) {
        return new Round(1, terms, commutes ? JavaLoops.LANES : 1, divideUp(terms, MOST_ITEMS));
    }

    /** A round over the same values in which each work item has only one. It is for proofs, and never runs. */
    Round flattened() {
        return new Round(number, count, lanes, 1);
    }

    /** The round that combines this one's results. The third takes all that are left. */
    Round next() {
        return new Round(number + 1, results(), 1, number == 1 ? GROUP : results());
    }

    int items() {
        return blocks * lanes;
    }

    /** How many values the next round has. Any items beyond these had nothing to combine. */
    int results() {
        return Math.min(count, items());
    }

    /** The row after a block's last full one. */
    int endOfFullRows(int block) {
        int begin = block * depth;
        return begin + Math.min(depth, fullRows() - begin);
    }

    /**
     * A lane's value in the incomplete row, if the block has that row. It moves with the block, so that the translator
     * can tell that no two work items have the same.
     */
    int indexInLastRow(int block, int lane) {
        return (block * depth + placeOfLastRow) * lanes + lane;
    }

    boolean isInLastRow(int index) {
        return index >= fullRows() * lanes && index < count;
    }

    /** It is no field, so that launches whose counts change by equal steps can be planned ahead. */
    private int fullRows() {
        return count >> laneBits;
    }

    private static int divideUp(int dividend, int divisor) {
        return (dividend - 1) / divisor + 1;
    }
}
