package dev.kernlift;

import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import dev.kernlift.internal.launch.ResidentArray.HostAccess;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;

/**
 * Atomic updates of the elements of plain arrays, for kernels, lambdas and ordinary Java alike. No update is lost,
 * whichever threads and launches make them, and whether or not the array is {@link Resident}.
 *
 * <pre>{@code
 * Parallel.forEach(n, i -> Atomics.add(totals, group[i], amount[i]));
 * }</pre>
 *
 * <p>Updates whose results are ignored are fastest. They happen in no order and may be added up among themselves first,
 * so the last bits of a floating-point sum can change from run to run.
 *
 * <p>Each method throws {@link NullPointerException} and {@link ArrayIndexOutOfBoundsException} as
 * {@code array[index]} does.
 */
@SuppressWarnings("try") // An access is only held.
public final class Atomics {
    // A device runs none of this code: see translator/lower/library/atomics.h.
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final VarHandle FLOATS = MethodHandles.arrayElementVarHandle(float[].class);
    private static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);

    private Atomics() {
    }

    /** Adds to the element, and returns its previous value. */
    public static int add(int[] array, int index, int value) {
        try (HostAccess access = bringHome(array)) {
            return (int) INTS.getAndAdd(array, index, value);
        }
    }

    /** Lowers the element to the value if it is above, and returns its previous value. */
    public static int min(int[] array, int index, int value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                int old = (int) INTS.getVolatile(array, index);
                int next = Math.min(old, value);
                if (next == old || INTS.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** Raises the element to the value if it is below, and returns its previous value. */
    public static int max(int[] array, int index, int value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                int old = (int) INTS.getVolatile(array, index);
                int next = Math.max(old, value);
                if (next == old || INTS.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** Sets the element if it is the expected value, and says whether it was. */
    public static boolean compareAndSet(int[] array, int index, int expected, int value) {
        try (HostAccess access = bringHome(array)) {
            return INTS.compareAndSet(array, index, expected, value);
        }
    }

    /** As {@link #add(int[], int, int)}. */
    public static long add(long[] array, int index, long value) {
        try (HostAccess access = bringHome(array)) {
            return (long) LONGS.getAndAdd(array, index, value);
        }
    }

    /** As {@link #min(int[], int, int)}. */
    public static long min(long[] array, int index, long value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                long old = (long) LONGS.getVolatile(array, index);
                long next = Math.min(old, value);
                if (next == old || LONGS.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** As {@link #max(int[], int, int)}. */
    public static long max(long[] array, int index, long value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                long old = (long) LONGS.getVolatile(array, index);
                long next = Math.max(old, value);
                if (next == old || LONGS.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** As {@link #compareAndSet(int[], int, int, int)}. */
    public static boolean compareAndSet(long[] array, int index, long expected, long value) {
        try (HostAccess access = bringHome(array)) {
            return LONGS.compareAndSet(array, index, expected, value);
        }
    }

    /** As {@link #add(int[], int, int)}. */
    public static float add(float[] array, int index, float value) {
        try (HostAccess access = bringHome(array)) {
            return (float) FLOATS.getAndAdd(array, index, value);
        }
    }

    /** As {@link #min(int[], int, int)}, by {@link Math#min(float, float)}. */
    public static float min(float[] array, int index, float value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                float old = (float) FLOATS.getVolatile(array, index);
                float next = Math.min(old, value);
                if (Float.compare(next, old) == 0 || FLOATS.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** As {@link #max(int[], int, int)}, by {@link Math#max(float, float)}. */
    public static float max(float[] array, int index, float value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                float old = (float) FLOATS.getVolatile(array, index);
                float next = Math.max(old, value);
                if (Float.compare(next, old) == 0 || FLOATS.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** As {@link #compareAndSet(int[], int, int, int)}. It compares bits, so the two zeros differ. */
    public static boolean compareAndSet(float[] array, int index, float expected, float value) {
        try (HostAccess access = bringHome(array)) {
            return FLOATS.compareAndSet(array, index, expected, value);
        }
    }

    /** As {@link #add(int[], int, int)}. */
    public static double add(double[] array, int index, double value) {
        try (HostAccess access = bringHome(array)) {
            return (double) DOUBLES.getAndAdd(array, index, value);
        }
    }

    /** As {@link #min(int[], int, int)}, by {@link Math#min(double, double)}. */
    public static double min(double[] array, int index, double value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                double old = (double) DOUBLES.getVolatile(array, index);
                double next = Math.min(old, value);
                if (Double.compare(next, old) == 0 || DOUBLES.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** As {@link #max(int[], int, int)}, by {@link Math#max(double, double)}. */
    public static double max(double[] array, int index, double value) {
        try (HostAccess access = bringHome(array)) {
            while (true) {
                double old = (double) DOUBLES.getVolatile(array, index);
                double next = Math.max(old, value);
                if (Double.compare(next, old) == 0 || DOUBLES.compareAndSet(array, index, old, next)) {
                    return old;
                }
            }
        }
    }

    /** As {@link #compareAndSet(int[], int, int, int)}. It compares bits, so the two zeros differ. */
    public static boolean compareAndSet(double[] array, int index, double expected, double value) {
        try (HostAccess access = bringHome(array)) {
            return DOUBLES.compareAndSet(array, index, expected, value);
        }
    }

    /** Null unless the array is resident. For a work item in Java, all such arrays are at home already. */
    private static HostAccess bringHome(Object array) {
        if (!ResidentArray.isAnyKept() || array == null || ThreadPool.isInWorkItem() || !BatchQueue.isResident(array)) {
            return null;
        }
        HostAccess access = new HostAccess(array);
        Outcome outcome = access.outcome();
        if (outcome.status() == Outcome.Status.LOST) {
            access.close();
            throw Chain.loss("a resident array", new Execution(List.of(), outcome.diagnostics()), outcome.lostArrays());
        }
        return access;
    }
}
