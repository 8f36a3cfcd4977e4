package dev.kernlift.internal.launch;

import static dev.kernlift.internal.launch.Launches.device;
import static dev.kernlift.internal.launch.Launches.expect;
import static dev.kernlift.internal.launch.Launches.over;
import static dev.kernlift.internal.launch.Launches.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.aparapi.Kernel;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels whose objects change between launches. Each has one work item, so calling {@code run} gives the answer. */
class ShapeTest {
    static final class Pair extends Kernel {
        int[] first = {1};
        int[] second = {10};

        @Override
        public void run() {
            first[0] += 1;
            second[0] += first[0];
        }
    }

    static final class Grid extends Kernel {
        int[][] rows = {{1, 2}, {3, 4}, {5, 6}};
        int[] extra = {7, 8};

        @Override
        public void run() {
            for (int[] row : rows) {
                for (int i = 0; row != null && i < row.length; i++) {
                    extra[0] += row[i];
                    row[i] = 2 * row[i] + i;
                }
            }
        }
    }

    static final class Transfer extends Kernel {
        int[][] from = {{1, 2}, {3, 4}, {5, 6}};
        int[][] to = {{10, 20}, {30, 40}, {50, 60}};

        void swap() {
            int[][] other = from;
            from = to;
            to = other;
        }

        @Override
        public void run() {
            to[getGlobalId()][1] += from[getGlobalId()][0] + getGlobalId();
        }
    }

    static final class Cube extends Kernel {
        final short[][][] cells = {{{1, 2, 3}, {}}, {}, {{4}, {5, 6}}};

        @Override
        public void run() {
            short sum = 0;
            for (short[][] plane : cells) {
                for (short[] row : plane) {
                    for (int i = 0; i < row.length; i++) {
                        sum += row[i];
                        row[i] = sum;
                    }
                }
            }
        }
    }

    enum Mood { CALM, WILD }

    abstract static class Animal {
        private byte fed;
        Mood mood = Mood.CALM;
        Animal friend;

        abstract long appetite();

        void feed() {
            fed++;
        }
    }

    static final class Cat extends Animal {
        double weight = 4.5;

        @Override
        long appetite() {
            weight *= 2;
            return (long) weight;
        }
    }

    static final class Dog extends Animal {
        @Override
        long appetite() {
            return mood == Mood.WILD ? 1000 : 100;
        }
    }

    static final class Zoo extends Kernel {
        Animal[] animals = {new Cat(), new Cat()};
        final AtomicInteger[] visits = {new AtomicInteger(), new AtomicInteger(5)};
        final long[] total = new long[1];

        @Override
        public void run() {
            for (int i = 0; i < animals.length; i++) {
                Animal animal = animals[i];
                if (animal != null) {
                    animal.feed();
                    total[0] += animal.appetite() + (animal.friend == null ? 0 : animal.friend.appetite());
                    atomicInc(visits[i % 2]);
                }
            }
        }

        String state() {
            StringBuilder text = new StringBuilder(total[0] + Arrays.toString(visits));
            for (Animal animal : animals) {
                text.append(animal == null ? "-" : animal.fed).append(animal instanceof Cat cat ? cat.weight : ' ');
            }
            return text.toString();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fieldsMayComeToShareAnArrayOrBeNull(boolean shared) {
        Pair kernel = new Pair();
        run(kernel, over(1).sharedMemory(shared));
        assertEquals(12, kernel.second[0]);

        kernel.second = kernel.first;
        run(kernel, over(1).sharedMemory(shared));
        assertEquals(6, kernel.first[0]);

        kernel.second = null;
        Outcome outcome = new DeviceBinding(kernel).run(device(), over(1).sharedMemory(shared));
        assertInstanceOf(NullPointerException.class, expect(Outcome.Status.THREW, outcome).exception());
        assertEquals(7, kernel.first[0]);

        kernel.second = new int[] {20};
        assertFalse(run(kernel, over(1).sharedMemory(shared)).source().isPresent(), "the first shape was forgotten");
        assertEquals(28, kernel.second[0]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsMayBeRaggedSharedOrNull(boolean shared) {
        assertGridAsInJava(shared, grid -> { });
        assertGridAsInJava(shared, grid -> grid.rows = new int[][] {{1, 2, 3}, {4, 5, 6}});
        assertGridAsInJava(shared, grid -> grid.rows[1] = new int[] {9});
        assertGridAsInJava(shared, grid -> grid.rows[2] = grid.rows[0]);
        assertGridAsInJava(shared, grid -> grid.rows[0] = null);
        assertGridAsInJava(shared, grid -> grid.extra = grid.rows[1]);
        assertGridAsInJava(shared, grid -> grid.rows = new int[0][]);
        assertGridAsInJava(shared, grid -> {
            grid.rows = new int[70_000][];
            Arrays.setAll(grid.rows, row -> row % 7 == 0 ? null : new int[row == 1 ? 30_000 : row % 3]);
        });
    }

    @Test
    void repeatedLaunchesNoticeEveryChangeOfRows() {
        Transfer kernel = new Transfer();
        int[][] from = kernel.from;
        int[][] to = kernel.to;
        List<Runnable> changes = List.of(() -> { }, () -> { }, () -> from[1] = new int[] {7, 8}, kernel::swap,
                kernel::swap, () -> Collections.swap(Arrays.asList(to), 0, 2), System::gc, () -> to[1] = from[1],
                () -> to[1] = new int[2], () -> to[2] = new int[] {1, 2, 3}, () -> { });
        for (Runnable change : changes) {
            change.run();
            int[] expected = new int[3];
            Arrays.setAll(expected, row -> kernel.to[row][1] + kernel.from[row][0] + row);
            run(kernel, over(3));
            assertArrayEquals(expected, Arrays.stream(kernel.to).mapToInt(row -> row[1]).toArray());
        }
    }

    @Test
    void threeDimensionsComeBackIntoTheirRows() {
        Cube inJava = new Cube();
        inJava.run();
        Cube onDevice = new Cube();
        run(onDevice, over(1));
        assertArrayEquals(inJava.cells, onDevice.cells);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void objectsMayChangeClassAndLinkToEachOther(boolean shared) {
        assertZooAsInJava(shared, zoo -> { });
        assertZooAsInJava(shared, zoo -> {
            Dog dog = new Dog();
            dog.mood = Mood.WILD;
            dog.friend = zoo.animals[0];
            zoo.animals[0].friend = dog;
            zoo.animals[1].friend = new Cat();
            zoo.animals = new Animal[] {zoo.animals[0], null, dog, new Dog(), zoo.animals[1], zoo.animals[0]};
        });
    }

    private static void assertGridAsInJava(boolean shared, Consumer<Grid> change) {
        Grid inJava = new Grid();
        Grid onDevice = new Grid();
        change.accept(inJava);
        change.accept(onDevice);
        inJava.run();
        run(onDevice, over(1).sharedMemory(shared));
        assertArrayEquals(inJava.rows, onDevice.rows);
        assertArrayEquals(inJava.extra, onDevice.extra);
    }

    private static void assertZooAsInJava(boolean shared, Consumer<Zoo> change) {
        Zoo inJava = new Zoo();
        Zoo onDevice = new Zoo();
        change.accept(inJava);
        change.accept(onDevice);
        inJava.run();
        run(onDevice, over(1).sharedMemory(shared));
        assertEquals(inJava.state(), onDevice.state());
    }
}
