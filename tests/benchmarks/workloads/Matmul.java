package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.stream.IntStream;

/** The matrix product as people write it: dimension 0 is the row, so neighbouring items stride through memory. */
final class Matmul extends Kernel {
    final float[] left;
    final float[] right;
    final float[] product;
    final int inner;
    final int columns;

    Matmul(float[] left, float[] right, float[] product, int inner, int columns) {
        this.left = left;
        this.right = right;
        this.product = product;
        this.inner = inner;
        this.columns = columns;
    }

    @Override
    public void run() {
        int i = getGlobalId(0);
        int j = getGlobalId(1);
        float value = 0;
        for (int k = 0; k < inner; k++) {
            value += left[k + i * inner] * right[k * columns + j];
        }
        product[i * columns + j] = value;
    }

    static Workload.Result square(Workload workload, boolean resident) {
        int n = workload.size(512, 4096);
        Matmul kernel = new Matmul(Workload.random(n * n, 1), Workload.random(n * n, 2), new float[n * n], n, n);
        Range range = Range.create2D(n, n);
        if (resident) {
            kernel.setExplicit(true);
            kernel.put(kernel.left).put(kernel.right);
        }
        double time = Workload.median(5, () -> kernel.execute(range));
        if (resident) {
            kernel.get(kernel.product);
        }
        check(workload, kernel);
        return new Workload.Result(kernel, time);
    }

    /** A training loop's habit: a new kernel for each product, never disposed. */
    static Workload.Result newKernelPerCall(Workload workload) {
        int rows = 64;
        int inner = 784;
        int columns = 128;
        float[] left = Workload.random(rows * inner, 1);
        float[] right = Workload.random(inner * columns, 2);
        float[] product = new float[rows * columns];
        Matmul[] last = new Matmul[1];
        double time = Workload.median(31, () -> {
            last[0] = new Matmul(left, right, product, inner, columns);
            last[0].execute(Range.create2D(rows, columns));
        });
        check(workload, last[0]);
        return new Workload.Result(last[0], time);
    }

    /** Checks every cell. Going along rows keeps the order of each sum and lets the JVM use vectors. */
    private static void check(Workload workload, Matmul kernel) {
        int columns = kernel.columns;
        IntStream.range(0, kernel.product.length / columns).parallel().forEach(row -> {
            float[] sums = new float[columns];
            float[] line = new float[columns];
            for (int k = 0; k < kernel.inner; k++) {
                float factor = kernel.left[row * kernel.inner + k];
                System.arraycopy(kernel.right, k * columns, line, 0, columns);
                for (int j = 0; j < columns; j++) {
                    sums[j] += factor * line[j];
                }
            }
            for (int j = 0; j < columns; j++) {
                workload.same(kernel.product[row * columns + j], sums[j], 1e-4 * sums[j]);
            }
        });
    }
}
