package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;
import java.util.Objects;

/** A {@code double[]}. {@link Floats} is its twin: change both alike. */
public final class Doubles extends Numbers<Double> {
    /** Those with the sign bit. Subtracting their number wraps them round from the lowest codes to the highest. */
    private static final long NEGATIVE_NANS = (1L << 52) - 1;

    // One of these is null.
    private final double[] array;
    private final double[] array_$local$;

    public Doubles(double[] array) {
        this(Objects.requireNonNull(array, "the array is null"), null);
    }

    private Doubles(double[] global, double[] local) {
        array = global;
        array_$local$ = local;
    }

    @Override
    Object array() {
        return array;
    }

    @Override
    int length() {
        return array.length;
    }

    @Override
    int bytes() {
        return Double.BYTES;
    }

    @Override
    Doubles scratch(Workspace workspace, String role, int length) {
        return new Doubles(workspace.take(role, double[].class, length));
    }

    @Override
    Doubles local(String role, int length) {
        return new Doubles(null, LocalArrays.of(role, double[].class, length));
    }

    @Override
    Double get(int index) {
        return elements()[index];
    }

    @Override
    void set(int index, Double value) {
        elements()[index] = value;
    }

    @Override
    Double zero() {
        return -0.0;
    }

    @Override
    Double add(Double left, Double right) {
        return left + right;
    }

    @Override
    Double sumTile(int begin, int count) {
        return addUp(begin, count, false, -0.0, -0.0);
    }

    @Override
    Double scanTile(int begin, int count, Double chunks, Double tiles) {
        return addUp(begin, count, true, chunks, tiles);
    }

    @Override
    long code(int index) {
        return codeOf(elements()[index]);
    }

    @Override
    void setCode(int index, long code) {
        elements()[index] = Double.longBitsToDouble(turnNegatives(code + NEGATIVE_NANS));
    }

    @Override
    long ceiling() {
        return codeOf(Double.POSITIVE_INFINITY) + 1;
    }

    private static long codeOf(double value) {
        return turnNegatives(Double.doubleToRawLongBits(value)) - NEGATIVE_NANS;
    }

    /** The bits of negative numbers run the wrong way. It is its own inverse. */
    private static long turnNegatives(long bits) {
        return bits ^ (bits >> Long.SIZE - 1 & Long.MAX_VALUE);
    }

    private double addUp(int begin, int count, boolean stores, double chunks, double tiles) {
        double rows = -0.0;
        double runs = -0.0;
        for (int run = 0; run < count; run += PrefixSum.RUN) {
            double sum = -0.0;
            for (int offset = run; offset < run + PrefixSum.RUN && offset < count; offset++) {
                sum += array[begin + offset];
                if (stores) {
                    array[begin + offset] = chunks + (tiles + (rows + (runs + sum)));
                }
            }
            runs += sum;
            if ((run + PrefixSum.RUN) % PrefixSum.ROW == 0) {
                rows += runs;
                runs = -0.0;
            }
        }
        return rows + runs;
    }

    private double[] elements() {
        return array != null ? array : array_$local$;
    }
}
