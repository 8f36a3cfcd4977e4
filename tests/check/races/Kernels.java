package races;

import com.aparapi.Kernel;
import dev.kernlift.Parallel;
import java.util.concurrent.atomic.AtomicInteger;

/** Updates of one place that all work items make, and their harmless look-alikes. */
public class Kernels {
    static final class Totals {
        double sum;
        int count;
    }

    abstract static class Data extends Kernel {
        static final int WIDTH = 100;

        float[] x;
        float[] s;
        int[] counts;
        int[] sizes;
        int[][] table;
        boolean[] found;
        Totals totals;
        int n;
        int chunk;
        int mode;
        boolean enabled;
    }

    static final class Plain extends Data {
        public void run() {
            int i = getGlobalId();
            s[0] += x[i]; // warning[KL120]
            totals.sum += x[i]; // warning[KL120]
            s[1] = Math.max(s[1], x[i]); // warning[KL120]
            counts[n - 1]++; // warning[KL120]
            table[1][2] ^= i; // warning[KL120]
            found[0] |= x[i] == 42; // warning[KL120]
            add(x[i]);
            if (x[i] > s[3]) {
                s[3] = x[i]; // warning[KL120]
            }
        }

        void add(float term) {
            float before = s[2];
            s[2] = before + term; // warning[KL120]
        }
    }

    static final class WithoutIds extends Data {
        public void run() {
            totals.count++;
        }
    }

    static final class Guarded extends Data {
        public void run() {
            int i = getGroupId() * getLocalSize() + getLocalId();
            if (i > 0 && i < x.length - 1) {
                s[0] += x[i + 1] - x[i - 1]; // warning[KL120]
            }
            if (getGlobalId(1) * WIDTH + getGlobalId(0) < WIDTH * WIDTH) {
                counts[0]++; // warning[KL120]
            }
            if (i >= n || i >= sizes[0]) {
                return;
            }
            s[1] += x[i]; // warning[KL120]
        }
    }

    static final class Looping extends Data {
        public void run() {
            int i = getGlobalId();
            for (int k = 0; k < n; k++) {
                s[k] += x[i * n + k]; // warning[KL120]
            }
            for (int k = i; k < n; k += getGlobalSize()) {
                s[0] += x[k]; // warning[KL120]
            }
            float part = 0;
            for (int k = i * chunk; k < Math.min(n, (i + 1) * chunk); k++) {
                counts[0] += (int) x[k]; // warning[KL120]
                part += x[k];
            }
            s[1] += part; // warning[KL120]
        }
    }

    static final class OneItem extends Data {
        public void run() {
            int i = getGlobalId();
            if (i == 0) {
                s[0] += x[i];
            }
            if (i < 1) {
                s[1] += x[i];
            }
            if (i >= n - 1) {
                s[2] += x[i];
            }
            if (getLocalId() == 0) {
                s[3] += x[i];
            }
            if (i % getLocalSize() == 0 || (i & (n - 1)) == 0) {
                s[4] += x[i];
            }
            if ((i & n) == 0) {
                s[5] += x[i];
            }
            if (x[i] == 42) {
                counts[0]++;
            }
            for (int k = i; k < 1; k++) {
                s[6] += x[k];
            }
            for (int turn = 0; turn < getLocalSize(); turn++) {
                if (getLocalId() == turn) {
                    s[7] += x[i];
                }
                globalBarrier();
            }
        }
    }

    static final class Switched extends Data {
        public void run() {
            int i = getGlobalId();
            if (mode > 1) {
                s[0] += x[i];
            }
            if (enabled && i < n) {
                s[1] += x[i];
            }
            if (getGlobalSize() == 1) {
                s[2] += x[i];
            }
        }
    }

    static final class Harmless extends Data {
        public void run() {
            int i = getGlobalId();
            found[0] = true;
            counts[0] |= 4;
            counts[1] = Math.max(counts[1], n);
            counts[2] = i;
            s[i] += x[0];
            s[sizes[i]] += x[i];
            table[0][0] = table[0][1] + 1;
            atomicAdd(counts, 3, i);
        }
    }

    static final class Serial extends Data {
        public void run() {
            for (int k = 0; k < n; k++) {
                s[0] += x[k];
            }
        }
    }

    static final class Locked extends Data {
        @Local
        AtomicInteger[] locks = {new AtomicInteger()};

        public void run() {
            AtomicInteger lock = locks[0];
            while (!lock.compareAndSet(0, 1)) {
                continue;
            }
            s[0] += x[getGlobalId()];
            lock.set(0);
        }
    }

    static final class OwnFields extends Data {
        float sum;
        int count;
        float largest;
        float scratch;
        int seed;
        boolean seen;

        public void run() {
            int i = getGlobalId();
            sum += x[i]; // warning[KL121]
            if (x[i] > 0) {
                count++; // warning[KL121]
            }
            if (x[i] > largest) {
                largest = x[i]; // warning[KL121]
            }
            scratch += x[i];
            s[i] = scratch * next();
            seen = true;
        }

        int next() {
            seed = seed * 31 + 7;
            return seed;
        }
    }

    static void loops(float[] x, float[] s, Totals totals) {
        Parallel.forEach(x.length, i -> s[0] += x[i]); // warning[KL120]
        Parallel.forEach(4, 4, (row, column) -> totals.sum += x[row * 4 + column]); // warning[KL120]
        Parallel.forEach(x.length, i -> totals.count++); // warning[KL120]
        Parallel.forEach(x.length, i -> s[i] += x[i]);
        Parallel.forEach(x.length, i -> {
            if (i == 0) {
                s[0] += x[i];
            }
        });
        Parallel.sumDouble(x.length, i -> x[i]);
    }
}
