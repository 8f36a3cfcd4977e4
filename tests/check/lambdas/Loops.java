package lambdas;

import dev.kernlift.Parallel;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/** The ways in which a function gets to {@code Parallel}. */
public abstract class Loops {
    static final IntConsumer KEPT = i -> System.gc();
    static long total;

    float[] values;

    double sound(float[] in, int width, long seed) {
        Parallel.forEach(4, width, (y, x) -> values[y * width + x] = in[x] + seed);
        return Parallel.reduceDouble(width, 0, i -> values[i], Math::max);
    }

    static void refused(int[] data) {
        Parallel.forEach(data.length, i -> {
            total += data[i]; // error[KL107]
            System.out.write(i); // error[KL104]
        });
        Parallel.forEach(3, System.out::write); // error[KL104]
        Parallel.reduceLong(data.length, 0, i -> data[i],
                (a, b) -> a + System.nanoTime()); // error[KL104]
    }

    static void throughLocals(int[] data, boolean other) {
        IntUnaryOperator inner = i -> i + (int) System.nanoTime(); // error[KL104]
        IntConsumer body = i -> data[i] = inner.applyAsInt(i);
        if (other) {
            body = i -> Thread.yield(); // error[KL104]
        }
        for (int pass = 0; pass < 3; pass++) {
            Parallel.forEach(data.length, body);
        }
    }

    static void inBatch(int[] data) {
        Parallel.batch(() -> {
            System.out.println("only Java runs this");
            Parallel.on("gpu").forEach(data.length, i -> Thread.yield()); // error[KL104]
        });
    }

    static void asObject() {
        Parallel.forEach(3, new IntConsumer() {
            @Override
            public void accept(int i) {
                System.gc(); // error[KL104]
            }
        });
    }

    void undecided(IntConsumer body, IntUnaryOperator function) {
        Parallel.forEach(3, body); // note[KL309]
        Parallel.forEach(3, i -> values[i] = function.applyAsInt(i)); // note[KL309]
    }

    static BiConsumer<Integer, IntConsumer> indirect() {
        return Parallel::forEach; // note[KL309]
    }

    static void fromField() {
        Parallel.forEach(3, KEPT); // note[KL309]
    }

    void bound() {
        Parallel.forEach(3, this::lock);
        IntConsumer notPassed = i -> System.out.write(i);
        notPassed.accept(0);
    }

    private void lock(int i) {
        synchronized (this) { // error[KL106]
            values[i]++;
        }
    }
}
