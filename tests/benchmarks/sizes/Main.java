package sizes;

import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import suite.Suite;

/** Times short launches whose number stays, changes by steps or jumps at random, and prints a table. */
public final class Main {
    private static final int LAUNCHES = 2000;
    private static final int LEAST = 1000;
    /** No number comes twice in the runs that step. */
    private static final int WIDTH = LEAST + (Suite.WARM_UPS + Suite.RUNS) * LAUNCHES;
    private static final int ROWS = 32;

    private final float[] in = new float[ROWS * WIDTH];
    private final float[] out = new float[2 * WIDTH];
    private final Map<String, IntConsumer> launches = new LinkedHashMap<>();

    private Main() {
        for (int i = 0; i < in.length; i++) {
            in[i] = i % 13;
        }
        launches.put("scalar", factor -> Parallel.forEach(LEAST, i -> out[i] = in[i] * factor));
        launches.put("offset", offset -> Parallel.forEach(LEAST, i -> out[offset + i] = in[i]));
        launches.put("range", count -> Parallel.forEach(count, i -> out[i] = in[i] * 2));
        launches.put("row-length", length -> Parallel.forEach(ROWS, row -> {
            float sum = 0;
            for (int i = 0; i < length; i++) {
                sum += in[row * WIDTH + i];
            }
            out[row] = sum;
        }));
        double[] total = new double[1];
        launches.put("sum", count -> total[0] = Parallel.sumDouble(count, i -> out[i] = in[i]));
    }

    public static void main(String[] arguments) {
        Suite suite = new Suite(arguments);
        System.out.println("| Change | Never | By steps | At random | In a batch: never | By steps | At random |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        for (String name : suite.choose(new Main().launches.keySet())) {
            StringBuilder row = new StringBuilder("| " + name + " |");
            for (boolean inBatch : new boolean[] {false, true}) {
                for (IntStream numbers : List.of(IntStream.generate(() -> WIDTH / 2), IntStream.range(LEAST, WIDTH),
                        new Random(1).ints(LEAST, WIDTH))) {
                    row.append(String.format(Locale.ROOT, " %.1f |", microseconds(name, numbers.iterator(), inBatch)));
                }
            }
            System.out.println(row);
        }
    }

    private static double microseconds(String name, PrimitiveIterator.OfInt source, boolean inBatch) {
        int[] numbers = new int[LAUNCHES];
        Main data = new Main();
        Runnable loop = data.loop(name, numbers);
        Resident kept = Resident.of(data.in, data.out);
        Runnable prepare = () -> {
            Arrays.setAll(numbers, i -> source.nextInt());
            Parallel.forEach(data.out.length, i -> data.out[i] = 0);
        };
        double milliseconds = Suite.time(prepare, inBatch ? () -> Parallel.batch(loop) : loop);
        kept.close();
        Main expected = new Main();
        Parallel.on("java").batch(expected.loop(name, numbers));
        Suite.check(name, Arrays.equals(data.out, expected.out));
        return 1000 * milliseconds / LAUNCHES;
    }

    private Runnable loop(String name, int[] numbers) {
        IntConsumer launch = launches.get(name);
        return () -> {
            for (int number : numbers) {
                launch.accept(number);
            }
        };
    }
}
