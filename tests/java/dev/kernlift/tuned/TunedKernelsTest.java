package dev.kernlift.tuned;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kernels get the optimisation that they are meant to, and keep Java's bits. */
class TunedKernelsTest {
    private static final int[][] SHAPES = {{64, 64, 64}, {257, 131, 67}, {97, 41, 130}, {19, 300, 33}};

    interface Maker {
        Product make(int m, int k, int n);
    }

    static List<Named<Maker>> products() {
        return List.of(Named.of("plain", Product.Plain::new), Named.of("layer", Product.Layer::new),
                Named.of("nested", Product.Nested::new), Named.of("shortest paths", Product.ShortestPaths::new),
                Named.of("hamming", Product.Hamming::new), Named.of("rows", Product.RowForEachItem::new),
                Named.of("wrapped", Product.Wrapped::new));
    }

    private static void assertExplains(Kernel kernel, Range range, String phrase) {
        String text = Kernlift.explain(kernel, range);
        assertTrue(text.contains(phrase), text);
    }

    private static void assertVectorised(Supplier<Kernel> kernels, Range range) {
        Kernel kernel = OnDevice.assertSameAsJava(kernels, range);
        if (OnDevice.device().getType() == Device.TYPE.CPU) {
            assertExplains(kernel, range, "vectorisation: applied");
        }
    }

    /** For which shapes plain vectors are estimated to be faster depends on their width, and so on the processor. */
    @ParameterizedTest
    @MethodSource("products")
    void productsAreBlocked(Maker maker) {
        int blocked = 0;
        for (int[] shape : SHAPES) {
            Supplier<Product> products = () -> maker.make(shape[0], shape[1], shape[2]);
            Range range = products.get().range();
            Product product = OnDevice.assertSameAsJava(products, range);
            if (Kernlift.explain(product, range).contains("tiling: applied")) {
                blocked++;
            } else {
                assertExplains(product, range, "tiling: not applied: a schedule without it is estimated");
            }
        }
        assertTrue(blocked >= SHAPES.length / 2, blocked + " shapes were blocked");
    }

    @Test
    void thinAndEmptyProductsAreRight() {
        for (int[] shape : new int[][] {{1, 1, 1}, {7, 0, 5}, {1, 784, 100}, {300, 200, 1}, {2, 500, 40}}) {
            OnDevice.assertSameAsJava(() -> new Product.Plain(shape[0], shape[1], shape[2]),
                    Range.create2D(shape[0], shape[2]));
        }
    }

    @Test
    void rangeBeyondTheMatricesThrowsAfterATunedLaunch() {
        Product product = OnDevice.execute(new Product.Plain(64, 64, 64), Range.create2D(64, 64));
        Range tooTall = Range.create2D(65, 64);
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, OnDevice.fault(product, tooTall));
        assertExplains(product, tooTall, "tiling: applied");
    }

    @Test
    void divergentLoopsRunInVectors() {
        assertVectorised(() -> new Kernel() {
            final int[] steps = new int[203 * 101];

            @Override
            public void run() {
                float cx = getGlobalId() % 203 / 70f - 2;
                float cy = getGlobalId() / 203 / 40f - 1.25f;
                float x = 0;
                float y = 0;
                int count = 0;
                while (count < 100 && x * x + y * y < 4) {
                    float next = x * x - y * y + cx;
                    y = 2 * x * y + cy;
                    x = next;
                    count++;
                }
                steps[getGlobalId()] = count;
            }
        }, Range.create(203 * 101));
    }

    /** Clang never finished this one while the links of such a chain were constants. */
    @Test
    void aLongChainOfSelectsBuilds() {
        assertVectorised(() -> new Kernel() {
            final int[] values = new int[4001];
            int inner = 47;

            @Override
            public void run() {
                int sum = getGlobalId();
                for (int turn = 0; turn < (sum & 3) + 1 && turn < 3; turn++) {
                    for (int k = 0; k < inner; k++) {
                        int gap = values[getGlobalId()] - k;
                        if (gap == 0 || k == (getGlobalId() & 63)) {
                            continue;
                        }
                        sum += gap * k;
                    }
                }
                values[getGlobalId()] = sum;
            }
        }, Range.create(4001));
    }

    @Test
    void lanesThatLeaveForASharedBlockStayOutOfTheOtherArm() {
        assertVectorised(() -> new Kernel() {
            final float[] first = Product.floats(40_001);
            final float[] second = Product.floats(40_002);
            final float[] taken = new float[40_001];
            final float[] passed = new float[40_001];

            @Override
            public void run() {
                int i = getGlobalId();
                if (first[i] > 0.25f || second[i + 1] > 0.25f) {
                    taken[i] = 1;
                } else {
                    passed[i] = 1;
                }
                if (first[i] < 0.25f && second[i + 1] > 0.25f) {
                    passed[i] += 2;
                } else {
                    taken[i] += 2;
                }
            }
        }, Range.create(40_001));
    }

    @Test
    void convolutionsRunInVectors() {
        assertVectorised(() -> new Kernel() {
            final float[] image = Product.floats(150 * 90);
            final float[] weights = Product.floats(25);
            final float[] out = new float[150 * 90];

            @Override
            public void run() {
                int x = getGlobalId(1);
                int y = getGlobalId(0);
                float sum = 0;
                for (int dy = -2; dy <= 2; dy++) {
                    for (int dx = -2; dx <= 2; dx++) {
                        if (x + dx < 0 || x + dx >= 150 || y + dy < 0 || y + dy >= 90) {
                            continue;
                        }
                        sum += image[(y + dy) * 150 + x + dx] * weights[(dy + 2) * 5 + dx + 2];
                    }
                }
                out[y * 150 + x] = sum;
            }
        }, Range.create2D(90, 150));
    }

    static final class Histogram extends Kernel {
        final int[] values = new int[600_011];
        final AtomicInteger[] bins = new AtomicInteger[100];

        Histogram() {
            Arrays.setAll(values, i -> i * 7 % bins.length);
            Arrays.setAll(bins, AtomicInteger::new);
        }

        @Override
        public void run() {
            atomicInc(bins[values[getGlobalId()]]);
        }
    }

    @Test
    void histogramsAreGatheredAndStillThrow() {
        Histogram histogram = new Histogram();
        Range range = Range.create(histogram.values.length);
        assertExplains(OnDevice.assertSameAsJava(Histogram::new, range), range, "privatised atomics: applied");
        histogram.values[12345] = 100;
        assertEquals("Index 100 out of bounds for length 100", OnDevice.fault(histogram, range).getMessage());
    }
}
