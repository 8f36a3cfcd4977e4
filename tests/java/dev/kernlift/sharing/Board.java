package dev.kernlift.sharing;

/** Data that several threads update, each at indices of its own. */
final class Board {
    private static final int ROW = 7;

    final byte[] bytes;
    final boolean[] flags;
    final char[] chars;
    final short[] shorts;
    final int[] ints;
    final long[] longs;
    final float[] floats;
    final double[] doubles;
    /** Ragged. Neighbouring indices share a row. */
    final int[][] rows;
    /** Neighbouring indices share an object. */
    final Pair[] pairs;

    static final class Pair {
        int even;
        double odd;
    }

    Board(int size, int scattered) {
        bytes = new byte[size];
        flags = new boolean[size];
        chars = new char[size];
        shorts = new short[size];
        ints = new int[size];
        longs = new long[size];
        floats = new float[size];
        doubles = new double[size];
        rows = new int[scattered / ROW + 1][];
        for (int row = 0; row < rows.length; row++) {
            rows[row] = new int[ROW + row % 5];
        }
        pairs = new Pair[scattered / 2 + 1];
        for (int pair = 0; pair < pairs.length; pair++) {
            pairs[pair] = new Pair();
        }
    }

    void stepArrays(int i) {
        bytes[i]++;
        flags[i] = !flags[i];
        chars[i] += 3;
        shorts[i] -= 5;
        ints[i] = 3 * ints[i] + i;
        longs[i] += 1L << 33;
        floats[i] += 1;
        doubles[i] -= 0.5;
    }

    void stepRowsAndFields(int i) {
        rows[i / ROW][i % ROW]++;
        if (i % 2 == 0) {
            pairs[i / 2].even++;
        } else {
            pairs[i / 2].odd++;
        }
    }
}
