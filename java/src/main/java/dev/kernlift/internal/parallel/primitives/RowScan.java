package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.parallel.GroupStage;
import dev.kernlift.internal.parallel.Stage;

/** Replaces each row of a table of counts by its exclusive prefix sums, and stores the row's total. */
final class RowScan extends Stage {
    private final int[] counts;
    private final int rows;
    private final int columns;
    private final int[] totals;
    private final boolean isAnswer;

    /** @param isAnswer whether the host reads the totals */
    RowScan(int[] counts, int rows, int columns, int[] totals, boolean isAnswer) {
        super(rows);
        this.counts = counts;
        this.rows = rows;
        this.columns = columns;
        this.totals = totals;
        this.isAnswer = isAnswer;
    }

    @Override
    protected void run(int row) {
        totals[row] = scan(row, 0, columns, 0);
    }

    @Override
    protected GroupStage inGroups(DeviceInfo device) {
        return new InGroups();
    }

    @Override
    protected Object answer() {
        return isAnswer ? totals : null;
    }

    private int scan(int row, int begin, int end, int before) {
        int sum = before;
        for (int column = begin; column < end; column++) {
            int count = counts[row * columns + column];
            counts[row * columns + column] = sum;
            sum += count;
        }
        return sum;
    }

    /** A group takes a row, and each work item a run of it. */
    private final class InGroups extends GroupStage {
        private final GroupScan<Integer> runs = GroupScan.ofInts();
        private final int run = Chunks.divideUp(columns, WIDTH);

        InGroups() {
            super(rows);
        }

        @Override
        protected void run(int row) {
            int begin = lane() * run;
            int end = Math.min(columns, begin + run);
            int sum = 0;
            for (int column = begin; column < end; column++) {
                sum += counts[row * columns + column];
            }
            scan(row, begin, end, runs.exclusive(sum));
            // A store that every item makes is known to fill the array, which then need not be copied in.
            totals[row] = runs.total();
        }
    }
}
