package spellings;

import dev.kernlift.Parallel;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Loop nests over matrices of n by n, as people write them. Each leaves its results in {@code out}. */
final class Nests {
    private static final int BLOCK = 32;
    private static final int FEW_ROWS = 16;

    final float[] out;
    private final int n;
    private final float[] a;
    private final float[] b;
    private final float[] c;
    private final byte[] weights;
    private final int[] counts;
    /** Of a sparse matrix whose row r has about 1 / r of the first one's entries, as in a social graph. */
    private final int[] starts;
    private final AtomicInteger large = new AtomicInteger();

    Nests(int n) {
        this.n = n;
        SplittableRandom random = new SplittableRandom(1);
        out = new float[n * n];
        a = floats(random);
        b = floats(random);
        c = floats(random);
        weights = new byte[n * n];
        random.nextBytes(weights);
        counts = random.ints(4L * n * n, 0, n * n).toArray();
        starts = new int[n * n / 4 + 1];
        for (int row = 1; row < starts.length; row++) {
            starts[row] = starts[row - 1] + 4 + n * n / 16 / row;
        }
    }

    void clear() {
        Parallel.forEach(out.length, i -> out[i] = 0);
    }

    /** All but a thousandth, since a search may find another of two that are nearly as good. */
    boolean isNear(Nests other, float tolerance) {
        return IntStream.range(0, out.length)
                .filter(i -> !(Math.abs(out[i] - other.out[i]) <= tolerance * (1 + Math.abs(out[i]))))
                .count() <= n / 1000;
    }

    void plain() {
        Parallel.forEach(n, n, (i, j) -> out[i * n + j] = rowTimesColumn(i, j));
    }

    void rowPerItem() {
        Parallel.forEach(n, i -> {
            for (int j = 0; j < n; j++) {
                out[i * n + j] = rowTimesColumn(i, j);
            }
        });
    }

    void ikj() {
        Parallel.forEach(n, i -> {
            for (int j = 0; j < n; j++) {
                out[i * n + j] = 0;
            }
            for (int k = 0; k < n; k++) {
                float scale = a[i * n + k];
                for (int j = 0; j < n; j++) {
                    out[i * n + j] += scale * b[k * n + j];
                }
            }
        });
    }

    void counted() {
        Parallel.forEach(n, n, (i, j) -> {
            float sum = rowTimesColumn(i, j);
            if (sum > 12) {
                large.incrementAndGet();
            }
            out[i * n + j] = sum;
        });
    }

    void gated() {
        Parallel.forEach(n, n, (i, j) -> out[i * n + j] = Math.max(rowTimesRow(i, b, j), 0) * rowTimesRow(i, c, j));
    }

    void causal() {
        Parallel.forEach(n, n, (i, j) -> {
            if (j <= i) {
                out[i * n + j] = rowTimesRow(i, b, j);
            }
        });
    }

    void nearest() {
        Parallel.forEach(n, i -> {
            float least = Float.MAX_VALUE;
            int place = 0;
            for (int j = 0; j < n; j++) {
                float distance = 0;
                for (int k = 0; k < n; k++) {
                    float difference = a[i * n + k] - b[j * n + k];
                    distance += difference * difference;
                }
                if (distance < least) {
                    least = distance;
                    place = j;
                }
            }
            out[i] = place;
        });
    }

    void rankUpdate() {
        Parallel.forEach(n, n, (i, j) -> {
            out[i * n + j] *= 0.5f;
            for (int k = 0; k < n; k++) {
                out[i * n + j] += 1.5f * a[i * n + k] * b[j * n + k] + 1.5f * b[i * n + k] * a[j * n + k];
            }
        });
    }

    /** Each block of weights has a scale of its own. */
    void quantised() {
        Parallel.forEach(n, n, (i, j) -> {
            float sum = 0;
            for (int block = 0; block < n / BLOCK; block++) {
                float part = 0;
                for (int k = block * BLOCK; k < (block + 1) * BLOCK; k++) {
                    part += a[i * n + k] * weights[j * n + k];
                }
                sum += part * c[j * (n / BLOCK) + block];
            }
            out[i * n + j] = sum;
        });
    }

    void fewLongRows() {
        int length = counts.length / FEW_ROWS;
        Parallel.forEach(FEW_ROWS, row -> {
            int most = 0;
            int sum = 0;
            for (int k = 0; k < length; k++) {
                most = Math.max(most, counts[row * length + k]);
                sum += counts[row * length + k];
            }
            out[row] = sum / (float) most;
        });
    }

    void raggedRows() {
        Parallel.forEach(starts.length - 1, row -> {
            float sum = 0;
            for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
                sum += a[counts[entry]];
            }
            out[row] = sum;
        });
    }

    private float rowTimesColumn(int i, int j) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
            sum += a[i * n + k] * b[k * n + j];
        }
        return sum;
    }

    private float rowTimesRow(int i, float[] other, int j) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
            sum += a[i * n + k] * other[j * n + k];
        }
        return sum;
    }

    private float[] floats(SplittableRandom random) {
        float[] values = new float[n * n];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextDouble() - 0.5f;
        }
        return values;
    }
}
