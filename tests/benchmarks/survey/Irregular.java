package survey;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;

/** Loops and addresses that depend on the data. */
final class Irregular {
    private Irregular() {}

    static Launch mandelbrotDouble(Data data) {
        int side = data.size(300, 3000);
        int[] counts = data.zeros(side * side);
        return new Launch(Range.create2D(side, side), new Kernel() {
            @Override
            public void run() {
                double real = 3.0 * getGlobalId(0) / side - 2;
                double imaginary = 3.0 * getGlobalId(1) / side - 1.5;
                double x = 0;
                double y = 0;
                int count = 0;
                while (count < 500 && x * x + y * y < 4) {
                    double next = x * x - y * y + real;
                    y = 2 * x * y + imaginary;
                    x = next;
                    count++;
                }
                counts[getGlobalId(1) * side + getGlobalId(0)] = count;
            }
        });
    }

    static Launch collatz(Data data) {
        int[] steps = data.zeros(data.size(100_000, 8_000_000));
        return new Launch(steps.length, new Kernel() {
            @Override
            public void run() {
                long value = getGlobalId() + 1;
                int count = 0;
                while (value != 1) {
                    if (value % 2 == 0) {
                        value /= 2;
                    } else {
                        value = 3 * value + 1;
                    }
                    count++;
                }
                steps[getGlobalId()] = count;
            }
        });
    }

    static Launch trialDivision(Data data) {
        int[] factors = data.zeros(data.size(200_000, 8_000_000));
        return new Launch(factors.length, new Kernel() {
            @Override
            public void run() {
                int number = getGlobalId() + 2;
                int divisor = 2;
                while (divisor * divisor <= number && number % divisor != 0) {
                    divisor++;
                }
                factors[getGlobalId()] = divisor;
            }
        });
    }

    static Launch monteCarlo(Data data) {
        int[] hits = data.ints(data.size(10_000, 1_000_000), Integer.MAX_VALUE);
        return new Launch(hits.length, new Kernel() {
            @Override
            public void run() {
                int state = hits[getGlobalId()] + getGlobalId() | 1;
                int inside = 0;
                for (int k = 0; k < 1000; k++) {
                    state ^= state << 13;
                    state ^= state >>> 17;
                    state ^= state << 5;
                    float x = (state & 0xffff) / 65536f;
                    float y = (state >>> 16) / 65536f;
                    if (x * x + y * y < 1) {
                        inside++;
                    }
                }
                hits[getGlobalId()] = inside;
            }
        });
    }

    static Launch binarySearch(Data data) {
        int[] sorted = data.ints(data.size(100_000, 1_000_000), 1 << 30);
        Arrays.sort(sorted);
        int[] keys = data.ints(data.size(200_000, 16_000_000), 1 << 30);
        int[] places = data.zeros(keys.length);
        return new Launch(keys.length, new Kernel() {
            @Override
            public void run() {
                int low = 0;
                int high = sorted.length;
                while (low < high) {
                    int middle = low + high >>> 1;
                    if (sorted[middle] < keys[getGlobalId()]) {
                        low = middle + 1;
                    } else {
                        high = middle;
                    }
                }
                places[getGlobalId()] = low;
            }
        });
    }

    static Launch pageRank(Data data) {
        int n = data.size(100_000, 2_000_000);
        int[] starts = data.ints(n + 1, 12 * n);
        Arrays.sort(starts);
        int[] sources = data.ints(12 * n, n);
        int[] degrees = data.ints(n, 24);
        float[] ranks = data.floats(n);
        float[] next = data.floats(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                float sum = 0;
                for (int edge = starts[getGlobalId()]; edge < starts[getGlobalId() + 1]; edge++) {
                    sum += ranks[sources[edge]] / (degrees[sources[edge]] + 1);
                }
                next[getGlobalId()] = 0.15f / n + 0.85f * sum;
            }
        });
    }

    static Launch bitonicStep(Data data) {
        int[] keys = data.ints(data.size(1 << 21, 1 << 26), 1 << 30);
        int distance = data.size(64, 64);
        return new Launch(keys.length, new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                int partner = i ^ distance;
                if (partner > i) {
                    int low = min(keys[i], keys[partner]);
                    keys[partner] = max(keys[i], keys[partner]);
                    keys[i] = low;
                }
            }
        });
    }
}
