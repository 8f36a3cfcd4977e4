package fallback;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** One job, written for Kernlift and as a parallel stream. Both leave their answer in the same array. */
final class Pair {
    private static final long TURN_NANOS = 20_000_000;
    private static final int TURNS = 10;

    private final Object answer;
    private final Runnable ours;
    private final Runnable stream;

    Pair(Object answer, Runnable ours, Runnable stream) {
        this.answer = answer;
        this.ours = ours;
        this.stream = stream;
    }

    static void each(int count, IntConsumer body) {
        IntStream.range(0, count).parallel().forEach(body);
    }

    /** Numbers below a bound, in no pattern that a processor could learn. */
    static int[] ints(int count, int bound) {
        return new SplittableRandom(count).ints(count, 0, bound).toArray();
    }

    /** Small whole numbers, whose sum is the same in any order. */
    static float[] floats(int count) {
        int[] whole = ints(count, 1024);
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = whole[i];
        }
        return values;
    }

    /** The median milliseconds of a call: Kernlift's, and the stream's. They take turns, so a noisy host hits both. */
    double[] measure() {
        if (!Objects.deepEquals(answerOf(ours), answerOf(stream))) {
            throw new IllegalStateException("Kernlift and the stream give different answers");
        }
        DoubleStream.Builder[] times = {DoubleStream.builder(), DoubleStream.builder()};
        for (int turn = -TURNS; turn < TURNS; turn++) {
            takeTurn(ours, turn < 0 ? DoubleStream.builder() : times[0]);
            takeTurn(stream, turn < 0 ? DoubleStream.builder() : times[1]);
        }
        return Arrays.stream(times).mapToDouble(side -> median(side.build())).toArray();
    }

    static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted[sorted.length / 2];
    }

    private static void takeTurn(Runnable side, DoubleStream.Builder times) {
        for (long began = System.nanoTime(), start = began; start - began < TURN_NANOS; start = System.nanoTime()) {
            side.run();
            times.add((System.nanoTime() - start) / 1e6);
        }
    }

    private Object answerOf(Runnable side) {
        int length = Array.getLength(answer);
        Object copy = Array.newInstance(answer.getClass().getComponentType(), length);
        System.arraycopy(copy, 0, answer, 0, length);
        side.run();
        System.arraycopy(answer, 0, copy, 0, length);
        return copy;
    }
}
