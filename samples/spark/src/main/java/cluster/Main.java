package cluster;

import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;

/**
 * The driver program. It multiplies two matrices block by block, checks the result against plain Java, and prints
 * where each executor ran. Then it does the same with a kernel that no device can run, to show a fallback's report.
 */
public final class Main {
    private static final int BLOCKS = 4;
    private static final int LARGEST_BLOCK = 2048;
    private static final int LEFT = 1;
    private static final int RIGHT = 2;

    private Main() {}

    public static void main(String[] args) {
        String text = args.length == 0 ? "128" : args[0].strip();
        int size = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (size < 1 || size > LARGEST_BLOCK) {
            System.err.println("A block's size must be from 1 to " + LARGEST_BLOCK + ", not '" + text + "'.");
            System.exit(2);
        }
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Blocked product"))) {
            System.out.println("A product of " + BLOCKS + " x " + BLOCKS + " blocks of " + size + " x " + size);
            multiply(spark, size, false);
            System.out.println("Once more, small, with a kernel that logs");
            multiply(spark, 8, true);
        }
    }

    private static void multiply(JavaSparkContext spark, int size, boolean logs) {
        CollectionAccumulator<Report> reports = spark.sc().collectionAccumulator("launches");
        List<Block> product = spread(spark, LEFT, size).cogroup(spread(spark, RIGHT, size), 2 * BLOCKS).values()
                .mapPartitions(new Multiplier(size, logs, reports)).collect();
        print(reports.value());
        if (product.size() != BLOCKS * BLOCKS || !product.stream().allMatch(block -> isRight(block, size))) {
            throw new IllegalStateException("the product differs from Java's");
        }
        System.out.println("  all cells equal Java's, bit for bit");
    }

    /** Makes a matrix's blocks on the executors, and sends each to the blocks of the product that need it. */
    private static JavaPairRDD<Integer, Block> spread(JavaSparkContext spark, int matrix, int size) {
        return spark.parallelize(IntStream.range(0, BLOCKS * BLOCKS).boxed().toList(), 2).flatMapToPair(number -> {
            Block block = Block.random(matrix, number / BLOCKS, number % BLOCKS, size);
            return IntStream.range(0, BLOCKS)
                    .map(other -> matrix == LEFT ? block.row() * BLOCKS + other : other * BLOCKS + block.column())
                    .mapToObj(target -> new Tuple2<>(target, block)).iterator();
        });
    }

    private static void print(List<Report> reports) {
        reports.stream().collect(Collectors.groupingBy(Report::place, TreeMap::new, Collectors.toList()))
                .forEach((place, launches) -> {
                    System.out.printf("  %s: %d launches, builds: %d%n",
                            place, launches.size(), launches.stream().filter(Report::built).count());
                    launches.stream().filter(Report::fellBack).map(Report::reasons).distinct()
                            .forEach(reasons -> System.out.print(reasons.indent(4)));
                });
    }

    private static boolean isRight(Block block, int size) {
        float[] expected = new float[size * size];
        for (int between = 0; between < BLOCKS; between++) {
            float[] left = Block.random(LEFT, block.row(), between, size).cells();
            float[] right = Block.random(RIGHT, between, block.column(), size).cells();
            for (int row = 0; row < size; row++) {
                for (int k = 0; k < size; k++) {
                    for (int column = 0; column < size; column++) {
                        expected[row * size + column] += left[row * size + k] * right[k * size + column];
                    }
                }
            }
        }
        return Arrays.equals(expected, block.cells());
    }
}
