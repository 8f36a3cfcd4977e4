package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.FastMath;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.Tools;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code StrictMath} gives the JVM's bits on a device, even where fast math is asked for. */
class StrictMathTest {
    @TempDir
    Path folder;

    /** Prints how many results differ from the JVM's. */
    @FastMath
    static final class Program {
        private static final int COUNT = 40_000;
        private static final boolean HAS_ALL = Runtime.version().feature() >= 21;

        private Program() {
        }

        private static long hash(double... values) {
            long hash = 0;
            for (double value : values) {
                hash = hash * 31 + Double.doubleToLongBits(value);
            }
            return hash;
        }

        private static long evaluate(double x, double y) {
            long always = hash(StrictMath.log(x), StrictMath.exp(x), StrictMath.pow(x, y), StrictMath.cbrt(x),
                    StrictMath.hypot(x, y));
            return !HAS_ALL ? always : always + hash(StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x),
                    StrictMath.asin(x), StrictMath.acos(x), StrictMath.atan(x), StrictMath.atan2(x, y),
                    StrictMath.sinh(x), StrictMath.cosh(x), StrictMath.tanh(x), StrictMath.log10(x),
                    StrictMath.log1p(x), StrictMath.expm1(x));
        }

        public static void main(String[] arguments) {
            double[] edges = {0, -0.0, 1, -1, 2, Double.NaN, Double.POSITIVE_INFINITY, Double.MIN_VALUE, 1e-310, 1e300};
            Random random = new Random(6);
            double[] in = new double[COUNT + 1];
            for (int i = 0; i < in.length; i++) {
                double[] kinds = {Double.longBitsToDouble(random.nextLong()), random.nextDouble() * 4,
                    random.nextGaussian() * 50, Math.scalb(1 + random.nextGaussian() * 1e-6, random.nextInt(5) - 2)};
                in[i] = i < edges.length ? edges[i] : kinds[random.nextInt(kinds.length)];
            }
            long[] out = new long[COUNT];
            Parallel.forEach(COUNT, i -> out[i] = evaluate(in[i], in[i + 1]));
            int wrong = 0;
            for (int i = 0; i < COUNT; i++) {
                wrong += out[i] == evaluate(in[i], in[i + 1]) ? 0 : 1;
            }
            System.out.print(wrong);
        }
    }

    private ChildJvm jvm() {
        return new ChildJvm(folder).property("kernlift.fallback", "none");
    }

    @Test
    void onTheJdkOfTheBuild() {
        assertEquals("0", jvm().run(Program.class).successfulOut());
    }

    @Test
    void onAJdkThatHasAllAsBytecode() {
        assertEquals("0", jvm().runtime(Tools.folder("test.jdk25")).run(Program.class).successfulOut());
    }
}
