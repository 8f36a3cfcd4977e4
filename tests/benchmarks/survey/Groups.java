package survey;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;

/** Items that work together, through atomics or local memory. */
final class Groups {
    private static final int GROUP = 256;
    private static final int TILE = 16;

    private Groups() {}

    static Launch totals(Data data) {
        int[] values = data.ints(data.size(1_000_000, 32_000_000), 1 << 30);
        int[] totals = data.zeros(2);
        return new Launch(values.length, new Kernel() {
            @Override
            public void run() {
                if (values[getGlobalId()] % 3 == 0) {
                    atomicAdd(totals, 0, 1);
                    atomicAdd(totals, 1, values[getGlobalId()] & 15);
                }
            }
        });
    }

    static Launch byteHistogram(Data data) {
        int[] counts = data.zeros(256);
        byte[] text = data.bytes(data.size(2_000_000, 64_000_000));
        return new Launch(text.length, new Kernel() {
            @Override
            public void run() {
                atomicAdd(counts, text[getGlobalId()] & 255, 1);
            }
        });
    }

    static Launch wideHistogram(Data data) {
        int[] counts = data.zeros(100_000);
        int[] keys = data.ints(data.size(1_000_000, 32_000_000), counts.length);
        return new Launch(keys.length, new Kernel() {
            @Override
            public void run() {
                atomicAdd(counts, keys[getGlobalId()], 1);
            }
        });
    }

    static Launch treeSum(Data data) {
        float[] values = data.floats(data.size(1 << 20, 1 << 26));
        float[] sums = data.floats(values.length / GROUP);
        return new Launch(Range.create(values.length, GROUP), new Kernel() {
            @Local
            final float[] shared = new float[GROUP];

            @Override
            public void run() {
                int member = getLocalId();
                shared[member] = values[getGlobalId()];
                localBarrier();
                for (int width = GROUP / 2; width > 0; width >>= 1) {
                    if (member < width) {
                        shared[member] += shared[member + width];
                    }
                    localBarrier();
                }
                if (member == 0) {
                    sums[getGroupId()] = shared[0];
                }
            }
        }).inJava(() -> sumGroups(values, sums));
    }

    static Launch tiledByHand(Data data) {
        int n = data.size(256, 1024);
        float[] a = data.floats(n * n);
        float[] b = data.floats(n * n);
        float[] c = data.floats(n * n);
        return new Launch(Range.create2D(n, n, TILE, TILE), new Kernel() {
            @Local
            final float[] left = new float[TILE * TILE];
            @Local
            final float[] right = new float[TILE * TILE];

            @Override
            public void run() {
                int x = getLocalId(0);
                int y = getLocalId(1);
                float sum = 0;
                for (int step = 0; step < n; step += TILE) {
                    left[y * TILE + x] = a[getGlobalId(1) * n + step + x];
                    right[y * TILE + x] = b[(step + y) * n + getGlobalId(0)];
                    localBarrier();
                    for (int k = 0; k < TILE; k++) {
                        sum += left[y * TILE + k] * right[k * TILE + x];
                    }
                    localBarrier();
                }
                c[getGlobalId(1) * n + getGlobalId(0)] = sum;
            }
        }).inJava(() -> multiply(a, b, c, n));
    }

    private static void sumGroups(float[] values, float[] sums) {
        for (int group = 0; group < sums.length; group++) {
            float[] shared = Arrays.copyOfRange(values, group * GROUP, (group + 1) * GROUP);
            for (int width = GROUP / 2; width > 0; width >>= 1) {
                for (int member = 0; member < width; member++) {
                    shared[member] += shared[member + width];
                }
            }
            sums[group] = shared[0];
        }
    }

    private static void multiply(float[] a, float[] b, float[] c, int n) {
        Arrays.fill(c, 0);
        for (int row = 0; row < n; row++) {
            for (int k = 0; k < n; k++) {
                for (int column = 0; column < n; column++) {
                    c[row * n + column] += a[row * n + k] * b[k * n + column];
                }
            }
        }
    }
}
