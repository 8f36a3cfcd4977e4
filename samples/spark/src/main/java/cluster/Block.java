package cluster;

import java.io.Serializable;
import java.util.SplittableRandom;

/** A square part of a matrix, stored row by row, at a row and column that count blocks. */
record Block(int row, int column, float[] cells) implements Serializable {
    /** The same for the same arguments, on any machine. */
    static Block random(long matrix, int row, int column, int size) {
        SplittableRandom random = new SplittableRandom(matrix << 40 | (long) row << 20 | column);
        float[] cells = new float[size * size];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = random.nextFloat() - 0.5f;
        }
        return new Block(row, column, cells);
    }
}
