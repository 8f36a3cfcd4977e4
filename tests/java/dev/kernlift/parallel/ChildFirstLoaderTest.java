package dev.kernlift.parallel;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.FallsBack;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A plugin's or a web application's loader has its own copies of classes that its parent has too. */
public class ChildFirstLoaderTest {
    /** Each copy has other values. */
    public static final class PluginState {
        static final int[] FACTOR = {PluginState.class.getClassLoader() instanceof ChildFirst ? 7 : 1000};
        static final int[] OUT = new int[3];

        private PluginState() {
        }
    }

    public static final class PluginLoop implements Supplier<int[]> {
        @Override
        public int[] get() {
            Parallel.forEach(3, i -> PluginState.OUT[i] = i * PluginState.FACTOR[0]);
            return PluginState.OUT;
        }
    }

    public static final class PluginBatch implements Supplier<int[]> {
        @Override
        public int[] get() {
            Parallel.batch(() -> {
                Parallel.forEach(3, i -> PluginState.OUT[i] = i);
                Parallel.forEach(3, i -> PluginState.OUT[i] *= PluginState.FACTOR[0]);
            });
            return PluginState.OUT;
        }
    }

    public static final class PluginFunction implements Supplier<IntUnaryOperator> {
        @Override
        public IntUnaryOperator get() {
            return i -> i * PluginState.FACTOR[0];
        }
    }

    public static final class ChildFirst extends URLClassLoader {
        ChildFirst() {
            super(new URL[] {ChildFirstLoaderTest.class.getProtectionDomain().getCodeSource().getLocation()},
                    ChildFirstLoaderTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.contains("$Plugin")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    private static <T> T fromPlugin(Class<? extends Supplier<T>> type, Class<T> result) throws Exception {
        // Closing the loader would keep it from loading the classes that the result uses later.
        Object plugin = new ChildFirst().loadClass(type.getName()).getConstructor().newInstance();
        return result.cast(((Supplier<?>) plugin).get());
    }

    private static void assertRanOnDevice(boolean expected) {
        assertEquals(expected, Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @Test
    void aLambdaUsesItsOwnLoadersClasses() throws Exception {
        assertArrayEquals(new int[] {0, 7, 14}, fromPlugin(PluginLoop.class, int[].class));
        assertRanOnDevice(true);
        assertArrayEquals(new int[] {0, 7, 14}, fromPlugin(PluginBatch.class, int[].class));
        assertRanOnDevice(true);
        assertArrayEquals(new int[3], PluginState.OUT);
    }

    private static int[] tabulate(IntUnaryOperator function) {
        int[] out = new int[3];
        Parallel.forEach(3, i -> out[i] = function.applyAsInt(i));
        return out;
    }

    @Test
    void theParentsLambdaCallsThePlugins() throws Exception {
        IntUnaryOperator plugin = fromPlugin(PluginFunction.class, IntUnaryOperator.class);
        assertArrayEquals(new int[] {0, 7, 14}, tabulate(plugin));
        assertRanOnDevice(true);
    }

    @Test
    @FallsBack
    void twoClassesOfOneNameRunInJava() throws Exception {
        IntUnaryOperator plugin = fromPlugin(PluginFunction.class, IntUnaryOperator.class);
        int[] sums = tabulate(i -> plugin.applyAsInt(i) + PluginState.FACTOR[0]);
        assertArrayEquals(new int[] {1000, 1007, 1014}, sums);
        assertRanOnDevice(false);
        assertContains(Kernlift.lastExecution().orElseThrow().toString(), "KL122");
    }
}
