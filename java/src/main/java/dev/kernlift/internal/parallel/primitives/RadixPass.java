package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.parallel.GroupStage;
import dev.kernlift.internal.parallel.Stage;
import dev.kernlift.internal.parallel.Workspace;

/** The stages that sort codes by one of their bytes, and keep the order of those that have the same. */
final class RadixPass {
    /** One for each work item of a group. */
    static final int DIGITS = 256;
    static final int TILE = RadixPassInGroups.LONGEST_RUN * GroupStage.WIDTH;

    final Codes from;
    final Codes to;
    final Chunks chunks;
    /** A row for each digit, and a column for each chunk. */
    final int[] counts;
    /** Of the rows. */
    final int[] totals;
    private final int shift;

    RadixPass(Codes from, Codes to, int size, int shift, Workspace workspace) {
        this.from = from;
        this.to = to;
        this.shift = shift;
        chunks = new Chunks(size, TILE);
        counts = workspace.take("counts", int[].class, DIGITS * chunks.count);
        totals = workspace.take("totals", int[].class, DIGITS);
    }

    int digitOf(long code) {
        return from.digit(code, shift);
    }

    Stage count() {
        return new Count();
    }

    Stage scan() {
        return new RowScan(counts, DIGITS, chunks.count, totals, false);
    }

    Stage scatter() {
        return new Scatter();
    }

    private final class Count extends Stage {
        Count() {
            super(chunks.count);
        }

        @Override
        protected void run(int chunk) {
            int[] seen = new int[DIGITS];
            for (int tile = chunks.firstTile(chunk); tile < chunks.endTile(chunk); tile++) {
                int begin = tile * TILE;
                for (int offset = 0, end = Math.min(TILE, chunks.size - begin); offset < end; offset++) {
                    seen[digitOf(from.code(begin + offset))]++;
                }
            }
            for (int digit = 0; digit < DIGITS; digit++) {
                counts[digit * chunks.count + chunk] = seen[digit];
            }
        }

        @Override
        protected GroupStage inGroups(DeviceInfo device) {
            return new RadixPassInGroups.Count(RadixPass.this);
        }
    }

    private final class Scatter extends Stage {
        Scatter() {
            super(chunks.count);
        }

        @Override
        protected void run(int chunk) {
            int[] next = new int[DIGITS];
            for (int digit = 0, before = 0; digit < DIGITS; before += totals[digit++]) {
                next[digit] = before + counts[digit * chunks.count + chunk];
            }
            for (int tile = chunks.firstTile(chunk); tile < chunks.endTile(chunk); tile++) {
                int begin = tile * TILE;
                for (int offset = 0, end = Math.min(TILE, chunks.size - begin); offset < end; offset++) {
                    long code = from.code(begin + offset);
                    to.set(Chunks.within(next[digitOf(code)]++, chunks.size), code, from.value(begin + offset));
                }
            }
        }

        @Override
        protected GroupStage inGroups(DeviceInfo device) {
            return new RadixPassInGroups.Scatter(RadixPass.this, device.localMemoryBytes());
        }
    }
}
