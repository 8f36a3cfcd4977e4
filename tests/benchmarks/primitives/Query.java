package primitives;

import dev.kernlift.Atomics;
import dev.kernlift.Parallel;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One step of an analytics query. Its fields reach all its arrays. */
abstract class Query {
    final int rows;

    Query(int rows) {
        this.rows = rows;
    }

    /** Each takes the number of rows. */
    static Map<String, IntFunction<Query>> all() {
        Map<String, IntFunction<Query>> all = new LinkedHashMap<>();
        all.put("prefix-sum", PrefixSum::new);
        all.put("filter", Filter::new);
        all.put("group-by", rows -> new GroupBy(rows, 1000, 1000));
        all.put("hot-bins", rows -> new GroupBy(rows, 1 << 20, 16));
        all.put("sort", Sort::new);
        all.put("variance", Variance::new);
        return all;
    }

    /** Puts back what the last run has changed, by a launch. It is not timed. */
    void reset() {
    }

    abstract void run();

    /** The same with the JDK's parallel arrays and streams. */
    abstract void runInJdk();

    /** A sum that changes with any result or its place. */
    abstract double digest();

    final double[] amounts() {
        return new SplittableRandom(1).doubles(rows, 0, 1000).toArray();
    }

    static double digestOf(double[] values) {
        return IntStream.range(0, values.length).mapToDouble(i -> values[i] * (1 + i % 97)).sum();
    }

    /** Works in place on a copy of its input. */
    private abstract static class InPlace extends Query {
        final int[] numbers;
        private final int[] given;

        InPlace(int[] given) {
            super(given.length);
            this.given = given;
            numbers = new int[rows];
        }

        @Override
        void reset() {
            Parallel.forEach(rows, i -> numbers[i] = given[i]);
        }

        @Override
        double digest() {
            return Arrays.hashCode(numbers);
        }
    }

    private static final class PrefixSum extends InPlace {
        PrefixSum(int rows) {
            super(new SplittableRandom(2).ints(rows, 0, 1000).toArray());
        }

        @Override
        void run() {
            Parallel.prefixSum(numbers);
        }

        @Override
        void runInJdk() {
            Arrays.parallelPrefix(numbers, Integer::sum);
        }
    }

    private static final class Sort extends InPlace {
        Sort(int rows) {
            super(new SplittableRandom(3).ints(rows).toArray());
        }

        @Override
        void run() {
            Parallel.sort(numbers);
        }

        @Override
        void runInJdk() {
            Arrays.parallelSort(numbers);
        }
    }

    /** Keeps a tenth of the amounts themselves. */
    private static final class Filter extends Query {
        private final double[] amounts = amounts();
        private final int[] indices = new int[rows];
        private double[] kept = new double[rows];

        Filter(int rows) {
            super(rows);
        }

        @Override
        void run() {
            int count = Parallel.filter(rows, i -> amounts[i] > 900, indices);
            Parallel.forEach(count, i -> kept[i] = amounts[indices[i]]);
        }

        @Override
        void runInJdk() {
            kept = Arrays.stream(amounts).parallel().filter(amount -> amount > 900).toArray();
        }

        @Override
        double digest() {
            return digestOf(kept);
        }
    }

    /** Nine rows in ten go to the hot groups, which are spread over the table. */
    private static final class GroupBy extends Query {
        private final double[] amounts = amounts();
        private final int[] keys = new int[rows];
        private final double[] sums;

        GroupBy(int rows, int groups, int hot) {
            super(rows);
            sums = new double[groups];
            SplittableRandom random = new SplittableRandom(4);
            Arrays.setAll(keys,
                    i -> random.nextInt(10) > 0 ? random.nextInt(hot) * (groups / hot) : random.nextInt(groups));
        }

        @Override
        void run() {
            Parallel.forEach(sums.length, group -> sums[group] = 0);
            Parallel.forEach(rows, i -> Atomics.add(sums, keys[i], amounts[i]));
        }

        /** One thread, since the JDK has nothing that is faster. */
        @Override
        void runInJdk() {
            Arrays.fill(sums, 0);
            for (int i = 0; i < rows; i++) {
                sums[keys[i]] += amounts[i];
            }
        }

        @Override
        double digest() {
            return digestOf(sums);
        }
    }

    private static final class Moments {
        private final double count;
        private final double mean;
        private final double squares;

        Moments(double count, double mean, double squares) {
            this.count = count;
            this.mean = mean;
            this.squares = squares;
        }

        Moments and(Moments other) {
            double share = other.count / Math.max(1, count + other.count);
            double step = other.mean - mean;
            return new Moments(count + other.count, mean + step * share,
                    squares + other.squares + step * step * count * share);
        }
    }

    private static final class Variance extends Query {
        private final double[] amounts = amounts();
        private Moments result;

        Variance(int rows) {
            super(rows);
        }

        @Override
        void run() {
            result = Parallel.reduce(rows, new Moments(0, 0, 0), i -> new Moments(1, amounts[i], 0), Moments::and);
        }

        @Override
        void runInJdk() {
            result = Arrays.stream(amounts).parallel().mapToObj(amount -> new Moments(1, amount, 0))
                    .reduce(new Moments(0, 0, 0), Moments::and);
        }

        @Override
        double digest() {
            return result.mean + result.squares / result.count;
        }
    }
}
