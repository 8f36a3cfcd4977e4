package dev.kernlift.sharing;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.DeepComparison;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The child JVM of {@link DisjointStoresTest}. Each index of a board belongs to one thread. All but one of the threads
 * launch, and that one stores in plain Java for as long as they do. The arguments are a seed and the largest size.
 */
final class Owners {
    private static final int LAUNCHES = 4;
    private static final int MOST_SCATTERED = 20_000;

    private final Shape shape;
    private final int threads;
    private final int size;
    private final byte[] owner;
    private final Board board;

    /** How a launch finds its indices. */
    private enum Shape { MASK, LIST, COLUMN, BLOCK, ROWS_AND_FIELDS }

    private Owners(Shape shape, Random random, int largest) {
        this.shape = shape;
        threads = 2 + random.nextInt(3);
        int most = shape == Shape.ROWS_AND_FIELDS ? Math.min(largest, MOST_SCATTERED) : largest;
        size = (most / 2 + random.nextInt(most / 2)) / threads * threads;
        owner = new byte[size];
        int usualRun = 1 << random.nextInt(12);
        for (int i = 0, current = 0; i < size; i++) {
            current = random.nextInt(usualRun) == 0 ? random.nextInt(threads) : current;
            owner[i] = (byte) (shape == Shape.COLUMN ? i % threads : shape == Shape.BLOCK ? i / (size / threads)
                    : current);
        }
        board = newBoard();
    }

    private Board newBoard() {
        return shape == Shape.ROWS_AND_FIELDS ? new Board(0, size) : new Board(size, 0);
    }

    private int[] indicesOf(int thread) {
        return IntStream.range(0, size).filter(i -> owner[i] == thread).toArray();
    }

    private IntConsumer stepOf(Board on) {
        return shape == Shape.ROWS_AND_FIELDS ? on::stepRowsAndFields : on::stepArrays;
    }

    private void launch(int me, int[] mine) {
        switch (shape) {
            case MASK -> Parallel.forEach(size, i -> {
                if (owner[i] == me) {
                    board.stepArrays(i);
                }
            });
            case LIST -> Parallel.forEach(mine.length, i -> board.stepArrays(mine[i]));
            case COLUMN -> Parallel.forEach(mine.length, i -> board.stepArrays(i * threads + me));
            case BLOCK -> Parallel.forEach(mine.length, i -> board.stepArrays(me * mine.length + i));
            default -> Parallel.forEach(mine.length, i -> board.stepRowsAndFields(mine[i]));
        }
        if (mine.length > 0 && !Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl()) {
            throw new AssertionError(Kernlift.lastExecution().orElseThrow());
        }
    }

    private void play() {
        List<CompletableFuture<Void>> launchers = new ArrayList<>();
        for (int thread = 1; thread < threads; thread++) {
            int me = thread;
            int[] mine = indicesOf(me);
            launchers.add(CompletableFuture.runAsync(() -> IntStream.range(0, LAUNCHES).forEach(n -> launch(me, mine)),
                    task -> new Thread(task).start()));
        }
        CompletableFuture<Void> all = CompletableFuture.allOf(launchers.toArray(CompletableFuture<?>[]::new));
        int[] hosts = indicesOf(0);
        int sweeps = 0;
        for (; !all.isDone(); sweeps++) {
            IntStream.of(hosts).forEach(stepOf(board));
            LockSupport.parkNanos(sweeps * 1000L);
        }
        all.join();
        Board expected = newBoard();
        IntConsumer step = stepOf(expected);
        for (int i = 0; i < size; i++) {
            for (int left = owner[i] == 0 ? sweeps : LAUNCHES; left > 0; left--) {
                step.accept(i);
            }
        }
        new DeepComparison().assertSame(shape + " of " + size + " in " + threads + " threads", expected, board);
    }

    public static void main(String[] arguments) {
        Random random = new Random(Long.parseLong(arguments[0]));
        for (int round = 0; round < 2; round++) {
            for (Shape shape : Shape.values()) {
                new Owners(shape, random, Integer.parseInt(arguments[1])).play();
            }
        }
        System.out.println("same as Java");
    }
}
