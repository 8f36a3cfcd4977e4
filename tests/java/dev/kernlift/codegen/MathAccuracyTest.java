package dev.kernlift.codegen;

import static dev.kernlift.testing.OnDevice.assertSameAsJava;
import static dev.kernlift.testing.OnDevice.execute;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds each transcendental function to the bound that docs/language.md states, and prints what it measured. */
class MathAccuracyTest {
    private static final int COUNT = 1 << 16;
    private static final List<String> FUNCTIONS = List.of("rsqrt", "cbrt", "exp", "exp2", "exp10", "expm1", "log",
            "log2", "log10", "log1p", "pow", "hypot", "sin", "cos", "tan", "asin", "acos", "atan", "atan2",
            "sinh", "cosh", "tanh");
    private static final double[] EDGES = {0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, 10, 1000, 88.5, -103, 709.5, -745,
        Math.PI, Math.PI / 2, 1e22, Float.MIN_VALUE, Float.MAX_VALUE, Double.MIN_VALUE, Double.MAX_VALUE,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static final class Floats extends Kernel {
        final float[] left = new float[COUNT];
        final float[] right = new float[COUNT];
        final float[] out = new float[FUNCTIONS.size() * COUNT];

        @Override
        public void run() {
            int i = getGlobalId();
            float a = left[i];
            float b = right[i];
            out[0 * COUNT + i] = rsqrt(a);
            out[1 * COUNT + i] = cbrt(a);
            out[2 * COUNT + i] = exp(a);
            out[3 * COUNT + i] = exp2(a);
            out[4 * COUNT + i] = exp10(a);
            out[5 * COUNT + i] = expm1(a);
            out[6 * COUNT + i] = log(a);
            out[7 * COUNT + i] = log2(a);
            out[8 * COUNT + i] = log10(a);
            out[9 * COUNT + i] = log1p(a);
            out[10 * COUNT + i] = pow(a, b);
            out[11 * COUNT + i] = hypot(a, b);
            out[12 * COUNT + i] = sin(a);
            out[13 * COUNT + i] = cos(a);
            out[14 * COUNT + i] = tan(a);
            out[15 * COUNT + i] = asin(a);
            out[16 * COUNT + i] = acos(a);
            out[17 * COUNT + i] = atan(a);
            out[18 * COUNT + i] = atan2(a, b);
            out[19 * COUNT + i] = sinh(a);
            out[20 * COUNT + i] = cosh(a);
            out[21 * COUNT + i] = tanh(a);
        }
    }

    static final class Doubles extends Kernel {
        final double[] left = new double[COUNT];
        final double[] right = new double[COUNT];
        final double[] out = new double[FUNCTIONS.size() * COUNT];

        @Override
        public void run() {
            int i = getGlobalId();
            double a = left[i];
            double b = right[i];
            out[0 * COUNT + i] = rsqrt(a);
            out[1 * COUNT + i] = cbrt(a);
            out[2 * COUNT + i] = exp(a);
            out[3 * COUNT + i] = exp2(a);
            out[4 * COUNT + i] = exp10(a);
            out[5 * COUNT + i] = expm1(a);
            out[6 * COUNT + i] = log(a);
            out[7 * COUNT + i] = log2(a);
            out[8 * COUNT + i] = log10(a);
            out[9 * COUNT + i] = log1p(a);
            out[10 * COUNT + i] = pow(a, b);
            out[11 * COUNT + i] = hypot(a, b);
            out[12 * COUNT + i] = sin(a);
            out[13 * COUNT + i] = cos(a);
            out[14 * COUNT + i] = tan(a);
            out[15 * COUNT + i] = asin(a);
            out[16 * COUNT + i] = acos(a);
            out[17 * COUNT + i] = atan(a);
            out[18 * COUNT + i] = atan2(a, b);
            out[19 * COUNT + i] = sinh(a);
            out[20 * COUNT + i] = cosh(a);
            out[21 * COUNT + i] = tanh(a);
        }
    }

    /** Java promises these results exactly. */
    static final class Exact extends Kernel {
        final double[] powers = new double[19 * 12];
        final float[] floatPowers = new float[19 * 12];
        final double[] logarithms = new double[19 * 12];

        @Override
        public void run() {
            int i = getGlobalId();
            powers[i] = Math.pow(i % 19 - 8, i / 19);
            floatPowers[i] = pow((float) (i % 19 - 8), (float) (i / 19 % 7));
            logarithms[i] = Math.log10(Math.pow(10, i % 16));
        }
    }

    /** Nearly all of such an angle cancels when its quarter turns are taken away. */
    static final class QuarterTurns extends Kernel {
        static final int TURNS = 700_000;
        final double[] doubles = new double[TURNS];
        final float[] floats = new float[TURNS];

        @Override
        public void run() {
            int i = getGlobalId();
            double angle = i * 0x1.921fb5p0 + i * 0x1.110b4611a6263p-26;
            doubles[i] = i % 2 == 0 ? sin(angle) : cos(angle);
            floats[i] = i % 2 == 0 ? sin((float) angle) : cos((float) angle);
        }
    }

    /** Every pair of edges; then any bits, any magnitude up to 1024, and the neighbourhood of 1, by turns. */
    private static double[] operands(int side, boolean asFloats) {
        Random random = new Random(side);
        double[] operands = new double[COUNT];
        for (int i = 0; i < COUNT; i++) {
            double unit = 2 * random.nextDouble() - 1;
            operands[i] = switch (i % 4) {
                case 0 -> asFloats ? Float.intBitsToFloat(random.nextInt())
                        : Double.longBitsToDouble(random.nextLong());
                case 1 -> 1 + Math.scalb(unit, -random.nextInt(24));
                default -> Math.scalb(unit, random.nextInt(16) - 5);
            };
        }
        for (int i = 0; i < EDGES.length * EDGES.length; i++) {
            operands[i] = EDGES[side == 0 ? i % EDGES.length : i / EDGES.length];
        }
        return operands;
    }

    private static int documentedBound(String function) throws IOException {
        String page = Files.readString(Path.of(System.getProperty("test.root"), "docs", "language.md"));
        Matcher row = Pattern.compile("\\| `" + function + "` \\| (\\d+) \\|").matcher(page);
        if (!row.find()) {
            throw new AssertionError("docs/language.md has no bound for " + function);
        }
        return Integer.parseInt(row.group(1));
    }

    /** NaN, infinities and the sign of zero must be Java's. */
    private static double ulpsApart(double java, double device, DoubleUnaryOperator ulp) {
        if (Double.compare(java, device) == 0) {
            return 0;
        }
        boolean comparable = Double.isFinite(java) && Double.isFinite(device) && java != device;
        return comparable ? Math.abs(java - device) / ulp.applyAsDouble(java) : Double.POSITIVE_INFINITY;
    }

    private static void assertWithinBounds(String type, IntToDoubleFunction java, IntToDoubleFunction device,
            DoubleUnaryOperator ulp) throws IOException {
        double[] left = operands(0, type.equals("float"));
        double[] right = operands(1, type.equals("float"));
        List<String> failures = new ArrayList<>();
        StringBuilder report = new StringBuilder("ulps from Java, " + type + ":");
        for (String function : FUNCTIONS) {
            int row = FUNCTIONS.indexOf(function) * COUNT;
            double worst = 0;
            String where = "";
            for (int i = 0; i < COUNT; i++) {
                double expected = java.applyAsDouble(row + i);
                double got = device.applyAsDouble(row + i);
                if (ulpsApart(expected, got, ulp) > worst) {
                    worst = ulpsApart(expected, got, ulp);
                    where = function + "(" + left[i] + ", " + right[i] + ") is " + got + ", in Java " + expected;
                }
            }
            report.append(' ').append(function).append(' ').append(worst);
            if (worst > documentedBound(function)) {
                failures.add(where);
            }
        }
        System.out.println(report);
        assertEquals(List.of(), failures);
    }

    private static void runInJava(Kernel kernel) {
        kernel.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        kernel.execute(COUNT);
    }

    @Test
    void floats() throws IOException {
        Floats java = new Floats();
        Floats device = new Floats();
        double[] left = operands(0, true);
        double[] right = operands(1, true);
        for (int i = 0; i < COUNT; i++) {
            java.left[i] = (float) left[i];
            java.right[i] = (float) right[i];
        }
        System.arraycopy(java.left, 0, device.left, 0, COUNT);
        System.arraycopy(java.right, 0, device.right, 0, COUNT);
        runInJava(java);
        execute(device, COUNT);
        assertWithinBounds("float", i -> java.out[i], i -> device.out[i], x -> Math.ulp((float) x));
    }

    @Test
    void doubles() throws IOException {
        Doubles java = new Doubles();
        Doubles device = new Doubles();
        for (Doubles kernel : List.of(java, device)) {
            System.arraycopy(operands(0, false), 0, kernel.left, 0, COUNT);
            System.arraycopy(operands(1, false), 0, kernel.right, 0, COUNT);
        }
        runInJava(java);
        execute(device, COUNT);
        assertWithinBounds("double", i -> java.out[i], i -> device.out[i], Math::ulp);
    }

    @Test
    void sinesNearTheirZeros() throws IOException {
        QuarterTurns java = new QuarterTurns();
        QuarterTurns device = new QuarterTurns();
        java.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        java.execute(QuarterTurns.TURNS);
        execute(device, QuarterTurns.TURNS);
        double worst = 0;
        for (int i = 0; i < QuarterTurns.TURNS; i++) {
            worst = Math.max(worst, ulpsApart(java.doubles[i], device.doubles[i], Math::ulp));
            worst = Math.max(worst, ulpsApart(java.floats[i], device.floats[i], x -> Math.ulp((float) x)));
        }
        assertTrue(worst <= documentedBound("sin"), worst + " ulps");
    }

    @Test
    void powersOfIntegersAreExact() {
        assertSameAsJava(Exact::new, Range.create(19 * 12));
    }
}
