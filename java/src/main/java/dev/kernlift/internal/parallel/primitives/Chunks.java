package dev.kernlift.internal.parallel.primitives;

/**
 * Cuts an array into tiles, and gives a run of tiles to each of at most {@link #MOST} chunks. A group or a work item
 * takes a chunk. Counting in tiles keeps all sums within an {@code int}.
 */
final class Chunks {
    /** About as many groups as a large GPU runs at once. */
    static final int MOST = 1024;

    final int size;
    final int tiles;
    final int tilesPerChunk;
    final int count;

    /** Needs: a positive size. */
    Chunks(int size, int tileLength) {
        this.size = size;
        tiles = divideUp(size, tileLength);
        tilesPerChunk = divideUp(tiles, MOST);
        count = divideUp(tiles, tilesPerChunk);
    }

    /** Needs: a positive dividend. */
    static int divideUp(int dividend, int divisor) {
        return (dividend - 1) / divisor + 1;
    }

    /** Leaves an index that is below the length as it is. The translator then sees that it needs no check. */
    static int within(int index, int length) {
        return Math.min(index & Integer.MAX_VALUE, length - 1);
    }

    int firstTile(int chunk) {
        return chunk * tilesPerChunk;
    }

    int endTile(int chunk) {
        return Math.min(tiles, firstTile(chunk) + tilesPerChunk);
    }
}
