package dev.kernlift.batch;

import dev.kernlift.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * A program of launches and serial code, drawn from a seed. Its steps pick their arrays from a few, so they alias
 * wherever that is free of races. Some throw, and some catch.
 */
final class RandomProgram {
    private static final int ARRAYS = 4;
    private static final int KINDS = 20;

    /** All that a program can change. */
    static final class State {
        private final int[][] arrays = new int[ARRAYS][];
        /** What a launch that throws has stored is not specified, so it stores here. */
        private final int[] junk;
        private final List<Object> log = new ArrayList<>();
        private final double[] history = new double[8];
        private int count;

        State(int size) {
            Arrays.setAll(arrays, each -> new Random(each).ints(size, 0, 50).toArray());
            junk = new int[size];
        }

        @Override
        public String toString() {
            return Arrays.deepHashCode(arrays) + " " + count + " " + Arrays.toString(history) + " " + log;
        }
    }

    private interface Step {
        void run(State state);
    }

    private final Random random;
    private final int size;
    private final Step main;
    private final StringBuilder text = new StringBuilder();

    RandomProgram(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        size = random.nextBoolean() ? 512 : 20_480;
        main = sequence(0);
    }

    State start() {
        return new State(size);
    }

    void run(State state) {
        main.run(state);
    }

    @Override
    public String toString() {
        return size + ":" + text;
    }

    private Step sequence(int depth) {
        Step[] steps = new Step[1 + random.nextInt(depth == 0 ? 12 : 3)];
        Arrays.setAll(steps, each -> depth < 2 && random.nextInt(5) == 0 ? nested(depth + 1) : simple());
        return state -> {
            for (Step step : steps) {
                step.run(state);
            }
        };
    }

    private Step nested(int depth) {
        int times = random.nextInt(3) == 0 ? 0 : 2 + random.nextInt(7);
        text.append(times == 0 ? " try(" : " " + times + "x(");
        Step body = sequence(depth);
        text.append(" )");
        return times > 0 ? state -> {
            for (int time = 0; time < times; time++) {
                body.run(state);
            }
        } : state -> {
            try {
                body.run(state);
            } catch (ArithmeticException | IndexOutOfBoundsException e) {
                state.log.add(e.getMessage());
            }
        };
    }

    private Step simple() {
        int kind = random.nextInt(KINDS);
        int to = random.nextInt(ARRAYS);
        int from = random.nextInt(ARRAYS);
        int other = (to + 1 + random.nextInt(ARRAYS - 1)) % ARRAYS;
        int n = random.nextInt(3) == 0 ? size / 2 : size;
        int at = random.nextInt(n);
        text.append(' ').append(kind).append(List.of(to, from, other, n, at));
        return kind >= KINDS / 2 ? state -> mix(kind, state, to, other, n, at)
                : state -> launch(kind, state, state.arrays[to], state.arrays[from], state.arrays[other], n, at);
    }

    /** Only {@code b} may be {@code a}. */
    private static void launch(int kind, State state, int[] a, int[] b, int[] c, int n, int at) {
        int[] junk = state.junk;
        switch (kind) {
            case 0, 1 -> Parallel.forEach(n, i -> a[i] = a[i] * 3 + b[i] & 1023);
            case 2 -> Parallel.forEach(n, i -> a[i] = b[i] ^ c[i]);
            case 3, 4 -> Parallel.forEach(n, i -> a[i] = c[i] + c[(i + 1) % n] >> 1);
            case 5 -> Parallel.forEach(n, i -> {
                if ((b[i] & 1) == 0) {
                    a[i] = i & 63;
                }
            });
            case 6 -> Parallel.forEach(n / 32, 32, (row, column) -> a[row * 32 + column] += c[row] & 7);
            case 7 -> Parallel.forEach(n, i -> junk[i] = c[i == at ? (b[i] & 3) * 9000 : i]);
            case 8 -> Parallel.forEach(n, i -> junk[i] = 9 / (i == at ? b[i] & 3 : 1));
            default -> {
                float mean = (float) (Parallel.sumDouble(n, i -> b[i] * 0.1) / n);
                Parallel.forEach(n, i -> a[i] = (int) (a[i] + mean) & 1023);
                state.history[at % state.history.length] = mean;
            }
        }
    }

    private static void mix(int kind, State state, int to, int other, int n, int at) {
        int[] a = state.arrays[to];
        int[] c = state.arrays[other];
        switch (kind - KINDS / 2) {
            case 0 -> a[at] = state.count++;
            case 1 -> state.count += a[at];
            case 2 -> {
                state.arrays[to] = c;
                state.arrays[other] = a;
            }
            case 3 -> state.log.add(Parallel.maxLong(n, i -> a[i]) > 500 ? "high" : "low");
            case 4 -> state.log.add(Arrays.stream(a).sum());
            case 5 -> Arrays.fill(a, at / 2, at, 5);
            case 6 -> System.arraycopy(c, 0, a, at, n - at);
            case 7 -> {
                int[] scratch = new int[a.length];
                Parallel.forEach(n, i -> scratch[i] = a[i] + 1);
                Parallel.forEach(n, i -> c[i] = scratch[n - 1 - i]);
                state.arrays[to] = at % 4 == 0 ? scratch : a;
            }
            case 8 -> state.count = state.count / (a[at] & 7);
            default -> {
                for (int i = 0; i < 40; i++) {
                    a[i] += c[i + 1];
                }
            }
        }
    }
}
