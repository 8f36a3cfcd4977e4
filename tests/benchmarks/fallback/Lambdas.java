package fallback;

import dev.kernlift.Parallel;
import java.util.stream.IntStream;

/** Loops and reductions of {@link Parallel}. */
final class Lambdas {
    private Lambdas() {}

    /** Called from below so many frames. */
    static Pair saxpy(int n, int frames) {
        float[] x = Pair.floats(n);
        float[] y = Pair.floats(n);
        float[] out = new float[n];
        return new Pair(out, () -> below(frames, () -> Parallel.forEach(n, i -> out[i] = 2 * x[i] + y[i])),
                () -> below(frames, () -> Pair.each(n, i -> out[i] = 2 * x[i] + y[i])));
    }

    static Pair gather(int n) {
        float[] table = Pair.floats(n / 4);
        int[] indices = Pair.ints(n, table.length);
        float[] out = new float[n];
        return new Pair(out, () -> Parallel.forEach(n, i -> out[i] = table[indices[i]]),
                () -> Pair.each(n, i -> out[i] = table[indices[i]]));
    }

    static Pair transpose(int side) {
        float[] cells = Pair.floats(side * side);
        float[] out = new float[cells.length];
        return new Pair(out, () -> Parallel.forEach(side, side, (i, j) -> out[i * side + j] = cells[j * side + i]),
                () -> Pair.each(side, i -> {
                    for (int j = 0; j < side; j++) {
                        out[i * side + j] = cells[j * side + i];
                    }
                }));
    }

    static Pair sumLong(int n) {
        int[] values = Pair.ints(n, n);
        long[] out = {0};
        return new Pair(out, () -> out[0] = Parallel.sumLong(n, i -> values[i]),
                () -> out[0] = indices(n).mapToLong(i -> values[i]).sum());
    }

    /** The stream's own {@code sum} is compensated, and slower. */
    static Pair sumDouble(int n) {
        float[] values = Pair.floats(n);
        double[] out = {0};
        return new Pair(out, () -> out[0] = Parallel.sumDouble(n, i -> values[i]),
                () -> out[0] = indices(n).mapToDouble(i -> values[i]).reduce(0, Double::sum));
    }

    static Pair maxDouble(int n) {
        float[] values = Pair.floats(n);
        double[] out = {0};
        return new Pair(out, () -> out[0] = Parallel.maxDouble(n, i -> values[i]),
                () -> out[0] = indices(n).mapToDouble(i -> values[i]).reduce(Double.NEGATIVE_INFINITY, Math::max));
    }

    static Pair reduceLong(int n) {
        int[] values = Pair.ints(n, n);
        long[] out = {0};
        return new Pair(out, () -> out[0] = Parallel.reduceLong(n, 0, i -> values[i], (a, b) -> a ^ b),
                () -> out[0] = indices(n).mapToLong(i -> values[i]).reduce(0, (a, b) -> a ^ b));
    }

    static Pair reduceDouble(int n) {
        float[] values = Pair.floats(n);
        double[] out = {0};
        return new Pair(out, () -> out[0] = Parallel.reduceDouble(n, 0, i -> values[i], Double::sum),
                () -> out[0] = indices(n).mapToDouble(i -> values[i]).reduce(0, Double::sum));
    }

    private static IntStream indices(int n) {
        return IntStream.range(0, n).parallel();
    }

    private static void below(int frames, Runnable call) {
        if (frames == 0) {
            call.run();
        } else {
            below(frames - 1, call);
        }
    }
}
