package dev.kernlift.internal.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Long arrays of objects and rows are read in bulk, and recalled where they have not changed. */
class ManyObjectsTest {
    private static final int COUNT = 300;
    private static final Range ALL = Range.create(COUNT);

    private static class Narrow {
        private boolean flag;
        private byte tiny;
        private char letter;
        private short small;

        void step(int i) {
            flag ^= i % 3 == 0;
            tiny -= (byte) i;
            letter -= (char) (200 * i);
            small -= (short) (200 * i);
        }
    }

    private static final class Wide extends Narrow {
        private int whole = -7;
        private long large = Long.MIN_VALUE;
        private float single = -0f;
        private double precise = Double.MIN_VALUE;

        @Override
        void step(int i) {
            super.step(i);
            whole *= i;
            large -= i;
            single -= i / 3f;
            precise *= i;
        }
    }

    private static final class Point {
        int x;

        Point(int x) {
            this.x = x;
        }
    }

    private static final class Particle {
        Point place;
        int[] marks = {1, 2, 3};

        Particle(int x) {
            place = new Point(x);
        }
    }

    /** Whatever an item reaches twice, it reaches alone. */
    private static final class Mover extends Kernel {
        final Particle[] first = many(Particle[]::new, Particle::new);
        final Particle[] second = many(Particle[]::new, i -> new Particle(-i));
        Point last = new Point(5);

        @Override
        public void run() {
            int i = getGlobalId();
            first[i].place.x += 3;
            second[i].place.x *= 2;
            first[i].marks[first[i].marks.length - 1] += first[i].place.x;
            second[i].marks[0] += second[i].marks[2];
            if (i == COUNT - 1) {
                second[i].marks[1] = last.x;
            }
        }
    }

    private static <T> T[] many(IntFunction<T[]> array, IntFunction<T> element) {
        return IntStream.range(0, COUNT).mapToObj(element).toArray(array);
    }

    private static void assertStepsAsInJava(IntFunction<Narrow> object) {
        OnDevice.assertSameAsJava(() -> new Kernel() {
            final Narrow[] objects = many(Narrow[]::new, object);

            @Override
            public void run() {
                int i = getGlobalId() + 11;
                if (objects[i] != null) {
                    objects[i].step(i);
                }
            }
        }, Range.create(COUNT - 20));
    }

    @Test
    void fieldsOfEveryTypeTravelBothWays() {
        assertStepsAsInJava(i -> new Wide());
    }

    @Test
    void classesAndNullsMayBeMixed() {
        assertStepsAsInJava(i -> i % 7 == 0 ? null : i % 2 == 0 ? new Wide() : new Narrow());
    }

    @Test
    void theJdksOwnFieldsAreReachedToo() {
        Integer[] boxes = many(Integer[]::new, i -> 1000 * i);
        AtomicInteger[] ints = many(AtomicInteger[]::new, AtomicInteger::new);
        AtomicLong[] longs = many(AtomicLong[]::new, i -> new AtomicLong((long) i << 40));
        OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                longs[i].addAndGet(ints[i].addAndGet(boxes[i]));
            }
        }, ALL);
        for (int i = 0; i < COUNT; i++) {
            assertEquals(1001 * i, ints[i].get());
            assertEquals(((long) i << 40) + 1001 * i, longs[i].get());
        }
    }

    @Test
    void shortRowsOfAnyLengthTravelBothWays() {
        OnDevice.assertSameAsJava(() -> new Kernel() {
            final double[][] ragged =
                    many(double[][]::new, i -> IntStream.range(0, i % 5 * 31).asDoubleStream().toArray());
            final boolean[][] even = new boolean[COUNT][201];

            @Override
            public void run() {
                int i = getGlobalId() + 3;
                for (int k = 0; k < ragged[i].length; k++) {
                    ragged[i][k] += i;
                    even[i][k + 5] = k % 3 == 0;
                }
            }
        }, Range.create(COUNT - 9));
    }

    @Test
    void everyChangeBetweenLaunchesIsNoticed() {
        List<Consumer<Mover>> changes = List.of(
                kernel -> Collections.rotate(Arrays.asList(kernel.first), 1),
                kernel -> kernel.first[40].place = new Point(9),
                kernel -> kernel.first[40].marks = new int[] {4, 5, 6},
                kernel -> kernel.last = kernel.second[COUNT - 1].place,
                kernel -> kernel.first[40].marks = new int[7],
                kernel -> kernel.second[40].marks = kernel.first[40].marks,
                kernel -> kernel.second[40].place = kernel.first[40].place,
                kernel -> kernel.second[40] = kernel.first[40]);
        for (Consumer<Mover> change : changes) {
            OnDevice.assertSameAsJava(() -> {
                Mover kernel = OnDevice.execute(OnDevice.execute(new Mover(), ALL), ALL);
                change.accept(kernel);
                return kernel;
            }, ALL);
        }
    }

    @Test
    void aNullThatAppearsThrows() {
        Mover kernel = OnDevice.execute(new Mover(), ALL);
        kernel.second[200].place = null;
        assertInstanceOf(NullPointerException.class, OnDevice.fault(kernel, ALL));
    }
}
