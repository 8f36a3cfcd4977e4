package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fusion where a GPU's work groups make a difference. */
class FusionOnGpuTest {
    @TempDir
    static Path folder;

    /** Each scene prints the launches that its batches took. */
    static final class Scenes {
        private static final StringJoiner LAUNCHES = new StringJoiner(" ");

        public static void main(String[] args) {
            for (int index = 1; index < args.length; index++) {
                int size = Integer.parseInt(args[index]);
                switch (args[0]) {
                    case "shift" -> {
                        compare(() -> copyShifted(size, 0));
                        compare(() -> copyShifted(size, 1));
                    }
                    case "shift-sum" -> {
                        compare(() -> sumShifted(size, 0));
                        compare(() -> sumShifted(size, 1));
                    }
                    case "shift-far" -> {
                        compare(() -> sumShifted(size, 0));
                        compare(() -> sumShifted(size, 256));
                    }
                    case "reduce" -> reduce(size);
                    case "sparse" -> sparse(size);
                    default -> throw new IllegalArgumentException(args[0]);
                }
            }
            System.out.print(LAUNCHES + " " + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place());
        }

        private static void compare(Supplier<Object> program) {
            Object[] results = new Object[2];
            Object[] expected = {program.get(), null};
            long before = Kernlift.statistics().launches();
            Parallel.batch(() -> results[0] = program.get());
            LAUNCHES.add(Arrays.deepEquals(expected, results) && Kernlift.statistics().fallbacks() == 0
                    ? Long.toString(Kernlift.statistics().launches() - before) : "wrong");
        }

        private static int[] copyShifted(int size, int shift) {
            int[] from = new int[size + 1];
            int[] to = new int[size];
            Parallel.forEach(size, i -> from[i] = i + 1);
            Parallel.forEach(size, i -> to[i] = from[i + shift]);
            return to;
        }

        private static long sumShifted(int size, int shift) {
            int[] from = new int[size + 256];
            Parallel.forEach(size, i -> from[i] = i + 1);
            return Parallel.sumLong(size, i -> from[i + shift]);
        }

        private static void reduce(int size) {
            double[] terms = new Random(size).doubles(size, -1e9, 1e9).toArray();
            compare(() -> Parallel.sumDouble(size, i -> terms[i]));
            compare(() -> Parallel.maxLong(size, i -> (long) terms[i]));
            compare(() -> {
                double[] scaled = new double[size];
                double norm = Math.sqrt(Parallel.sumDouble(size, i -> terms[i] * terms[i]));
                Parallel.forEach(size, i -> scaled[i] = terms[i] / norm);
                return scaled;
            });
        }

        private static void sparse(int rows) {
            int[] starts = new int[rows + 1];
            Arrays.setAll(starts, row -> 2 * row);
            double[] values = new Random(1).doubles(2L * rows).toArray();
            double[] sums = new double[rows];
            compare(() -> {
                Parallel.forEach(rows, row -> {
                    double sum = 0;
                    for (int entry = Math.max(0, starts[row]); entry < Math.min(starts[row + 1], values.length);
                            entry++) {
                        sum += values[entry];
                    }
                    sums[row] = sum;
                });
                return Parallel.sumDouble(rows, row -> sums[row]);
            });
        }
    }

    private static String play(String... arguments) {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Sound").kernelGroupLimit(256);
        return new ChildJvm(folder).drivers(driver).run(Scenes.class, arguments).successfulOut();
    }

    @Test
    void aChainThatFitsOneGroupIsFusedOnlyWhileItsItemsAreIndependent() {
        assertEquals("1 2 1 2 GPU", play("shift", "8", "64"));
        assertEquals("1 2 GPU", play("shift-sum", "256"));
        assertEquals("2 2 GPU", play("shift-far", "1000"));
    }

    @Test
    void aReductionOfFewTermsIsOneLaunchWithItsArithmetic() {
        assertEquals("1 1 2 1 1 2 1 1 2 2 2 3 GPU", play("reduce", "257", "3000", "4096", "4097"));
    }

    @Test
    void sparseRowsStayOutOfAReductionWhoseItemsTakeSeveralTerms() {
        assertEquals("3 GPU", play("sparse", "600000"));
    }
}
