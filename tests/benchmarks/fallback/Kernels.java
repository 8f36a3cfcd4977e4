package fallback;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Kernels with so little work in an item that any cost of the loop round it shows. */
final class Kernels {
    private static final int GROUP = 256;

    private Kernels() {}

    static Pair saxpy(int n) {
        float[] x = Pair.floats(n);
        float[] y = Pair.floats(n);
        float[] out = new float[n];
        return of(out, Range.create(n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                out[i] = 2 * x[i] + y[i];
            }
        }, () -> Pair.each(n, i -> out[i] = 2 * x[i] + y[i]));
    }

    static Pair gather(int n) {
        float[] table = Pair.floats(n / 4);
        int[] indices = Pair.ints(n, table.length);
        float[] out = new float[n];
        return of(out, Range.create(n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                out[i] = table[indices[i]];
            }
        }, () -> Pair.each(n, i -> out[i] = table[indices[i]]));
    }

    /** With more fields than the JIT keeps in registers. */
    static Pair gatherAmongManyFields(int n) {
        float[] table = Pair.floats(n / 4);
        int[] indices = Pair.ints(n, table.length);
        float[] out = new float[n];
        float scale = table[0];
        float offset = table[1];
        int last = table.length - 1;
        int first = indices[0] % 2;
        return of(out, Range.create(n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                out[i] = scale * table[indices[i] & last | first] + offset;
            }
        }, () -> Pair.each(n, i -> out[i] = scale * table[indices[i] & last | first] + offset));
    }

    /** Needs: a power of two. */
    static Pair scatter(int n) {
        int[] values = Pair.ints(n, n);
        int[] out = new int[n];
        return of(out, Range.create(n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                out[i * 0x9e3779b1 & n - 1] = values[i];
            }
        }, () -> Pair.each(n, i -> out[i * 0x9e3779b1 & n - 1] = values[i]));
    }

    /** Dimension 0 is the row. */
    static Pair image(int rows, int columns) {
        int[] pixels = Pair.ints(rows * columns, 1 << 24);
        byte[] grey = new byte[pixels.length];
        return of(grey, Range.create2D(rows, columns), new Kernel() {
            @Override
            public void run() {
                int at = getGlobalId(0) * columns + getGlobalId(1);
                grey[at] = grey(pixels[at]);
            }
        }, () -> Pair.each(rows, row -> {
            for (int at = row * columns; at < (row + 1) * columns; at++) {
                grey[at] = grey(pixels[at]);
            }
        }));
    }

    /** The stream is one of cells or, with the kernel's own loops, of lines. */
    static Pair volume(int side, boolean byLines) {
        float[] cells = Pair.floats(side * side * (side + 1));
        float[] out = new float[side * side * side];
        return of(out, Range.create3D(side, side, side), new Kernel() {
            @Override
            public void run() {
                int at = (getGlobalId(2) * side + getGlobalId(1)) * side + getGlobalId(0);
                out[at] = cells[at] + cells[at + 1] + cells[at + side] + cells[at + side * side];
            }
        }, byLines ? () -> Pair.each(side * side, line -> {
            for (int at = line * side; at < (line + 1) * side; at++) {
                out[at] = cells[at] + cells[at + 1] + cells[at + side] + cells[at + side * side];
            }
        }) : () -> Pair.each(out.length,
                at -> out[at] = cells[at] + cells[at + 1] + cells[at + side] + cells[at + side * side]));
    }

    /** The later an item, the longer it takes. */
    static Pair triangle(int n) {
        float[] values = Pair.floats(n);
        float[] out = new float[n];
        return of(out, Range.create(n), new Kernel() {
            @Override
            public void run() {
                out[getGlobalId()] = sum(values, getGlobalId());
            }
        }, () -> Pair.each(n, i -> out[i] = sum(values, i)));
    }

    /** The kernel uses a field as a variable. */
    static Pair scratchField(int n) {
        float[] values = Pair.floats(n);
        float[] out = new float[n];
        return of(out, Range.create(n), new Kernel() {
            private float root;

            @Override
            public void run() {
                root = sqrt(values[getGlobalId()]);
                out[getGlobalId()] = root * root + root;
            }
        }, () -> Pair.each(n, i -> {
            float root = (float) Math.sqrt(values[i]);
            out[i] = root * root + root;
        }));
    }

    static Pair idFromGroup(int n) {
        int[] values = Pair.ints(n, n);
        int[] out = new int[n];
        return of(out, Range.create(n, GROUP), new Kernel() {
            @Override
            public void run() {
                int i = getGroupId() * getLocalSize() + getLocalId();
                out[i] = values[i] + 1;
            }
        }, () -> Pair.each(n, i -> out[i] = values[i] + 1));
    }

    /** To keep each slot on one thread, the stream is one of slots. */
    static Pair slotByLocalId(int n) {
        int[] values = Pair.ints(n, n);
        int[] slots = new int[GROUP];
        return of(slots, Range.create(n, GROUP), new Kernel() {
            @Override
            public void run() {
                slots[getLocalId()] += values[getGlobalId()];
            }
        }, () -> Pair.each(GROUP, slot -> {
            for (int i = slot; i < n; i += GROUP) {
                slots[slot] += values[i];
            }
        }));
    }

    static Pair branchOnLocalId(int n) {
        int[] values = Pair.ints(n, n);
        int[] out = new int[n];
        return of(out, Range.create(n, GROUP), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                out[i] = getLocalId() == 0 ? values[i] : values[i] - values[i - 1];
            }
        }, () -> Pair.each(n, i -> out[i] = i % GROUP == 0 ? values[i] : values[i] - values[i - 1]));
    }

    /** One item of each group does all its work. */
    static Pair leaders(int n) {
        int[] values = Pair.ints(n, n);
        int[] sums = new int[n / GROUP];
        return of(sums, Range.create(n, GROUP), new Kernel() {
            @Override
            public void run() {
                if (getLocalId() == 0) {
                    int sum = 0;
                    for (int i = 0; i < GROUP; i++) {
                        sum += values[getGlobalId() + i];
                    }
                    sums[getGroupId()] = sum;
                }
            }
        }, () -> Pair.each(n, first -> {
            if (first % GROUP == 0) {
                int sum = 0;
                for (int i = 0; i < GROUP; i++) {
                    sum += values[first + i];
                }
                sums[first / GROUP] = sum;
            }
        }));
    }

    private static Pair of(Object answer, Range range, Kernel kernel, Runnable stream) {
        return new Pair(answer, () -> kernel.execute(range), stream);
    }

    static byte grey(int pixel) {
        return (byte) ((pixel & 255) + 2 * (pixel >> 8 & 255) + (pixel >> 16) >> 2);
    }

    static float sum(float[] values, int count) {
        float sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i];
        }
        return sum;
    }
}
