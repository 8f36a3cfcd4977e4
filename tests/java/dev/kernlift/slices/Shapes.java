package dev.kernlift.slices;

import com.aparapi.Kernel;
import dev.kernlift.Atomics;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Kernels that touch their arrays in the ways that slices must follow. */
final class Shapes {
    private Shapes() {
    }

    static int[] random(int length) {
        return new Random(length).ints(length, 0, 1000).toArray();
    }

    /** Reads forwards and backwards, and writes without reading. */
    static final class Mirror extends Kernel {
        final int[] in;
        final byte[] out;

        Mirror(int length) {
            in = random(length);
            out = new byte[length];
        }

        @Override
        public void run() {
            int i = getGlobalId();
            out[getGlobalSize() - 1 - i] = (byte) (in[i] * 7 + i);
        }
    }

    /** Replaces its own input, so that running a slice twice would show. */
    static final class Update extends Kernel {
        final long[] values;

        Update(int length) {
            values = new long[length];
        }

        @Override
        public void run() {
            values[getGlobalId()] += getGlobalId() + 1L;
        }
    }

    /** The row is dimension 0, the slices' rows overlap, and the border keeps its contents. */
    static final class Blur extends Kernel {
        final int[] in;
        final int[] out;
        final int columns;

        Blur(int rows, int columns) {
            this.columns = columns;
            in = random(rows * columns);
            out = new int[rows * columns];
            Arrays.fill(out, -1);
        }

        @Override
        public void run() {
            int row = getGlobalId(0);
            int column = getGlobalId(1);
            int at = row * columns + column;
            if (row > 0 && column > 0 && row < getGlobalSize(0) - 1 && column < columns - 1) {
                out[at] = in[at - columns] + 2 * in[at - 1] + 3 * in[at + 1] + 4 * in[at + columns];
            }
        }
    }

    /** The first and last elements are neighbours. */
    static final class Ring extends Kernel {
        final int[] in;
        final int[] out;

        Ring(int length) {
            in = random(length);
            out = new int[length];
        }

        @Override
        public void run() {
            int i = getGlobalId();
            int size = getGlobalSize();
            out[i] = in[(i + size - 1) % size] + 2 * in[i] + 4 * in[(i + 1) % size];
        }
    }

    /** Takes its id apart, and every slice needs all of one operand. */
    static final class Product extends Kernel {
        final int[] left;
        final int[] right;
        final int[] out;
        final int side;

        Product(int rows, int side) {
            this.side = side;
            left = random(rows * side);
            right = random(side * side);
            out = new int[rows * side];
        }

        @Override
        public void run() {
            int row = getGlobalId() / side;
            int column = getGlobalId() % side;
            int sum = 0;
            for (int k = 0; k < side; k++) {
                sum += left[row * side + k] * right[k * side + column];
            }
            out[getGlobalId()] = sum;
        }
    }

    /** Two planes of one array, each pass reading what the one before wrote. */
    static final class Planes extends Kernel {
        final int[] planes;

        Planes(int length) {
            planes = random(2 * length);
        }

        @Override
        public void run() {
            int i = getGlobalId();
            int size = getGlobalSize();
            if (getPassId() % 2 == 0) {
                planes[size + i] = planes[i] + (i > 0 ? planes[i - 1] : 0);
            } else {
                planes[i] = planes[size + i] ^ (i < size - 1 ? planes[size + i + 1] : 0);
            }
        }
    }

    /** Every slice updates the same counters. */
    static final class Tally extends Kernel {
        final int[] in;
        final AtomicInteger[] bins = new AtomicInteger[16];

        Tally(int length) {
            in = random(length);
            Arrays.setAll(bins, AtomicInteger::new);
        }

        @Override
        public void run() {
            atomicInc(bins[in[getGlobalId()] & 15]);
        }
    }

    /** Has no large array but its flags. */
    static final class Flags extends Kernel {
        final AtomicIntegerArray flags;
        final int[] raised = new int[1];

        Flags(int length) {
            flags = new AtomicIntegerArray(length);
            flags.set(length - 1, 1);
        }

        @Override
        public void run() {
            if (flags.get(getGlobalId()) != 0) {
                raised[0] = getGlobalId();
            }
        }
    }

    /** The same with a plain array, which it reads as volatile. */
    static final class PlainFlags extends Kernel {
        private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
        final int[] flags;
        final int[] raised = new int[1];

        PlainFlags(int length) {
            flags = new int[length];
            flags[length - 1] = 1;
        }

        @Override
        public void run() {
            if ((int) INTS.getVolatile(flags, getGlobalId()) != 0) {
                raised[0] = getGlobalId();
            }
        }
    }

    /** Draws two tickets from each element. */
    static final class Tickets extends Kernel {
        final int[] counts;

        Tickets(int length) {
            counts = new int[length];
        }

        @Override
        public void run() {
            if (Atomics.add(counts, getGlobalId(), 1) < 5 && Atomics.add(counts, getGlobalId(), 1) < 3) {
                Atomics.add(counts, getGlobalId(), 1);
            }
        }
    }

    /** Reads its only atomic before and after updates. */
    static final class Highest extends Kernel {
        final int[] in;
        final AtomicInteger highest = new AtomicInteger();

        Highest(int length) {
            in = random(length);
        }

        @Override
        public void run() {
            if (in[getGlobalId()] > highest.get()) {
                highest.accumulateAndGet(in[getGlobalId()], Math::max);
            }
        }
    }

    /** Reads a flag after an update, so it may have to start again. */
    static final class LateFlag extends Kernel {
        final int[] out;
        final AtomicIntegerArray state = new AtomicIntegerArray(2);

        LateFlag(int length) {
            out = new int[length];
        }

        @Override
        public void run() {
            out[getGlobalId()] += state.getAndIncrement(0) < 0 ? 0 : 1 - state.get(1);
        }
    }

    /** Depends on the numbers of its groups. */
    static final class Groups extends Kernel {
        final int[] in;
        final int[] out;

        Groups(int length, int group) {
            in = random(length);
            out = new int[length / group];
        }

        @Override
        public void run() {
            if (getLocalId() == getLocalSize() - 1) {
                out[getGroupId()] = in[getGlobalId()] + getNumGroups() * getGroupId();
            }
        }
    }

    /** Rows as arrays of their own. */
    static final class Rows extends Kernel {
        final int[][] rows;

        Rows(int count, int length) {
            rows = new int[count][];
            Arrays.setAll(rows, row -> random(length));
        }

        @Override
        public void run() {
            rows[getGlobalId(1)][getGlobalId(0)] += getGlobalId(1);
        }
    }

    /** Uses a small part of a large array, with no order in it. */
    static final class Corner extends Kernel {
        final int[] large;
        final int[] out;

        Corner(int length, int items) {
            large = random(length);
            out = random(items);
        }

        @Override
        public void run() {
            out[getGlobalId()] = large[large.length - 1 - (out[getGlobalId()] & 511)];
        }
    }

    /** Divides by a zero that the test plants. */
    static final class Quotient extends Kernel {
        final int[] values;

        Quotient(int length) {
            values = new int[length];
            Arrays.fill(values, 5);
        }

        @Override
        public void run() {
            values[getGlobalId()] = 100 / values[getGlobalId()];
        }
    }

    /** Any item may read any element. */
    static final class Gather extends Kernel {
        final int[] table;
        final int[] out;

        Gather(int length) {
            table = random(length);
            out = random(length);
        }

        @Override
        public void run() {
            out[getGlobalId()] = table[out[getGlobalId()]];
        }
    }
}
