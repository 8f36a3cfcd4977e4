package dev.kernlift.tuned;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.FastMath;
import dev.kernlift.Half;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which Java is planned for tensor cores. The C++ tests run such plans. */
class TensorCoresTest {
    private static final int NVIDIA_CAPABILITY_MAJOR = 0x4000;

    @TempDir
    Path folder;

    @FastMath(reorder = true)
    abstract static class Product extends Kernel {
        static final int N = 1024;

        final short[] a = new short[N * N];
        final short[] b = new short[N * N];
        final float[] c = new float[N * N];

        public static void main(String[] args) {
            for (Kernel kernel : List.of(new Plain(), new Layer(), new InPlace())) {
                System.out.print(Kernlift.explain(kernel, Range.create2D(N, N)).contains("mma.sync") + " ");
            }
        }

        @Override
        public void run() {
            compute(getGlobalId(0), getGlobalId(1));
        }

        abstract void compute(int i, int j);
    }

    static final class Plain extends Product {
        @Override
        void compute(int i, int j) {
            float sum = 0;
            for (int k = 0; k < N; k++) {
                sum += Half.toFloat(a[i * N + k]) * Half.toFloat(b[k * N + j]);
            }
            c[i * N + j] = sum;
        }
    }

    static final class Layer extends Product {
        @Override
        void compute(int i, int j) {
            float sum = Half.toFloat(b[j]);
            for (int k = 0; k < N; k++) {
                sum = Math.fma(Half.toFloat(b[j * N + k]), Half.toFloat(a[i * N + k]), sum);
            }
            c[i * N + j] = Math.max(sum, 0);
        }
    }

    static final class InPlace extends Product {
        @Override
        void compute(int i, int j) {
            for (int k = 0; k < N; k++) {
                c[i * N + j] += Half.toFloat(a[i * N + k]) * Half.toFloat(b[k * N + j]);
            }
        }
    }

    private String planFor(int capability) {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Green").computeUnits(132)
                .extensions("cl_nv_device_attribute_query").int32(NVIDIA_CAPABILITY_MAJOR, capability);
        return new ChildJvm(folder).drivers(driver).run(Product.class).successfulOut();
    }

    @Test
    void productsOfHalvesUseThem() {
        assertEquals("true true true ", planFor(8));
    }

    @Test
    void anOlderGpuGetsOrdinaryTiles() {
        assertEquals("false false false ", planFor(7));
    }
}
