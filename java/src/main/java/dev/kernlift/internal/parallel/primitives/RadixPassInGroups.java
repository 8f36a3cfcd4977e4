package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.Atomics;
import dev.kernlift.internal.parallel.GroupStage;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** The stages of {@link RadixPass} for a GPU. A group takes a chunk, and each work item looks after one digit. */
final class RadixPassInGroups {
    /** A work item counts its keys in four bits. Odd runs start in different banks of local memory. */
    static final int LONGEST_RUN = 15;

    private RadixPassInGroups() {
    }

    static final class Count extends GroupStage {
        private final RadixPass pass;
        private final int[] seen_$local$ = LocalArrays.of("seen", int[].class, RadixPass.DIGITS);

        Count(RadixPass pass) {
            super(pass.chunks.count);
            this.pass = pass;
        }

        @Override
        protected void run(int chunk) {
            Chunks chunks = pass.chunks;
            seen_$local$[lane()] = 0;
            barrier();
            for (int tile = chunks.firstTile(chunk); tile < chunks.endTile(chunk); tile++) {
                int begin = tile * RadixPass.TILE;
                int left = chunks.size - begin;
                for (int turn = 0; turn < LONGEST_RUN; turn++) {
                    int offset = turn * WIDTH + lane();
                    // With no branch, the loads are in flight together.
                    long code = pass.from.code(Chunks.within(begin + offset, chunks.size));
                    Atomics.add(seen_$local$, pass.digitOf(code), offset < left ? 1 : 0);
                }
            }
            barrier();
            pass.counts[lane() * chunks.count + chunk] = seen_$local$[lane()];
        }
    }

    /**
     * Sorts a part of a tile by its digits in local memory, so that neighbours then store to neighbouring places. That
     * takes a round for each half of the digit, in which each work item counts a run of keys in its registers. Only the
     * keys' places in the part move, in the low twelve bits of a {@code char}.
     */
    static final class Scatter extends GroupStage {
        private static final int PLACE_BITS = 12;
        private static final int PLACES = 1 << PLACE_BITS;
        /** Each int of the table counts two of the sixteen halves of digits. */
        private static final int PAIRS = 8;
        /** The table, the digits' offsets, the scan, and what a driver keeps for itself. */
        private static final int FIXED_LOCAL_BYTES = 12 << 10;

        private final RadixPass pass;
        /** The keys of a work item in one part. A lambda's class is part of the shape, so it is a constant. */
        private final IntSupplier run;
        private final Numbers<?> staged;
        private final char[] halfSorted_$local$;
        private final char[] sorted_$local$;
        private final int[] table_$local$ = LocalArrays.of("table", int[].class, padded(PAIRS * WIDTH));
        private final int[] offsets_$local$ = LocalArrays.of("offsets", int[].class, RadixPass.DIGITS);
        private final GroupScan<Integer> sums = GroupScan.ofInts();

        Scatter(RadixPass pass, long localBytes) {
            super(pass.chunks.count);
            this.pass = pass;
            long fitting = (localBytes - FIXED_LOCAL_BYTES) / WIDTH / (pass.from.bytes() + 2 * Character.BYTES);
            // Each divides the longest.
            run = fitting >= LONGEST_RUN ? () -> LONGEST_RUN : () -> LONGEST_RUN / 3;
            staged = pass.from.local("staged", part());
            halfSorted_$local$ = LocalArrays.of("halfSorted", char[].class, part());
            sorted_$local$ = LocalArrays.of("sorted", char[].class, part());
        }

        @Override
        protected void run(int chunk) {
            Chunks chunks = pass.chunks;
            int next = sums.exclusive(pass.totals[lane()]) + pass.counts[lane() * chunks.count + chunk];
            int perTile = RadixPass.TILE / part();
            int end = Math.min(chunks.endTile(chunk) * perTile, Chunks.divideUp(chunks.size, part()));
            for (int number = chunks.firstTile(chunk) * perTile; number < end; number++) {
                int begin = number * part();
                int count = chunks.size - begin;
                load(begin);
                sortByDigits(count);
                int own = offsets_$local$[lane()];
                offsets_$local$[lane()] = next - sums.exclusive(own);
                next += own;
                barrier();
                store(begin, count);
                barrier();
            }
        }

        private int part() {
            return run.getAsInt() * WIDTH;
        }

        private void load(int begin) {
            for (int turn = 0; turn < run.getAsInt(); turn++) {
                int place = turn * WIDTH + lane();
                staged.setCode(place, pass.from.code(Chunks.within(begin + place, pass.chunks.size)));
            }
            offsets_$local$[lane()] = 0;
            barrier();
        }

        /** Also counts each digit in the offsets. Places past the array's end get the last digit, and so stay last. */
        private void sortByDigits(int count) {
            int first = lane() * run.getAsInt();
            long lows = 0;
            long highs = 0;
            for (int turn = 0; turn < run.getAsInt(); turn++) {
                int digit = pass.digitOf(staged.code(first + turn)) | (first + turn < count ? 0 : 0xff);
                Atomics.add(offsets_$local$, digit & 0xff, 1);
                lows |= (long) (digit & 0xf) << 4 * turn;
                highs |= (long) (digit >> 4) << 4 * turn;
            }
            long upper = highs;
            sortByHalves(lows, turn -> nibble(upper, turn) << PLACE_BITS | first + turn, halfSorted_$local$);
            highs = 0;
            for (int turn = 0; turn < run.getAsInt(); turn++) {
                highs |= (long) (halfSorted_$local$[first + turn] >> PLACE_BITS) << 4 * turn;
            }
            sortByHalves(highs, turn -> halfSorted_$local$[first + turn] & PLACES - 1, sorted_$local$);
        }

        /** Moves an entry for each key of this work item's run. {@code halves} has four bits for each. */
        private void sortByHalves(long halves, IntUnaryOperator entry, char[] target) {
            long counts = 0;
            for (int turn = 0; turn < run.getAsInt(); turn++) {
                counts += 1L << 4 * nibble(halves, turn);
            }
            for (int pair = 0; pair < PAIRS; pair++) {
                table_$local$[padded(pair * WIDTH + lane())] =
                        nibble(counts, pair) | nibble(counts, pair + PAIRS) << Character.SIZE;
            }
            scanTable();
            long seen = 0;
            for (int turn = 0; turn < run.getAsInt(); turn++) {
                int half = nibble(halves, turn);
                int starts = table_$local$[padded(half % PAIRS * WIDTH + lane())];
                int place = (char) (starts >>> half / PAIRS * Character.SIZE) + nibble(seen, half);
                target[Math.min(place, part() - 1)] = (char) entry.applyAsInt(turn);
                seen += 1L << 4 * half;
            }
            barrier();
        }

        /** Turns the counts into exclusive prefix sums. All the low counts come before all the high ones. */
        private void scanTable() {
            barrier();
            int sum = 0;
            for (int turn = 0; turn < PAIRS; turn++) {
                sum += table_$local$[padded(lane() * PAIRS + turn)];
            }
            int before = sums.exclusive(sum);
            before += sums.total() << Character.SIZE;
            for (int turn = 0; turn < PAIRS; turn++) {
                int count = table_$local$[padded(lane() * PAIRS + turn)];
                table_$local$[padded(lane() * PAIRS + turn)] = before;
                before += count;
            }
            barrier();
        }

        private void store(int begin, int count) {
            int size = pass.chunks.size;
            for (int turn = 0; turn < run.getAsInt(); turn++) {
                int rank = turn * WIDTH + lane();
                int place = Math.min(sorted_$local$[rank], part() - 1);
                long code = staged.code(place);
                int target = Chunks.within(offsets_$local$[pass.digitOf(code)] + rank, size);
                if (rank < count) {
                    pass.to.set(target, code, pass.from.value(Chunks.within(begin + place, size)));
                }
            }
        }

        private static int nibble(long nibbles, int number) {
            return (int) (nibbles >>> 4 * number) & 0xf;
        }
    }
}
