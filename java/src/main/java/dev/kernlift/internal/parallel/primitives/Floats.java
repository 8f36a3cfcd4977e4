package dev.kernlift.internal.parallel.primitives;

import dev.kernlift.internal.parallel.Workspace;
import java.util.Objects;

/** A {@code float[]}. {@link Doubles} is its twin: change both alike. */
public final class Floats extends Numbers<Float> {
    /** Those with the sign bit. Subtracting their number wraps them round from the lowest codes to the highest. */
    private static final int NEGATIVE_NANS = (1 << 23) - 1;

    // One of these is null.
    private final float[] array;
    private final float[] array_$local$;

    public Floats(float[] array) {
        this(Objects.requireNonNull(array, "the array is null"), null);
    }

    private Floats(float[] global, float[] local) {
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
        return Float.BYTES;
    }

    @Override
    Floats scratch(Workspace workspace, String role, int length) {
        return new Floats(workspace.take(role, float[].class, length));
    }

    @Override
    Floats local(String role, int length) {
        return new Floats(null, LocalArrays.of(role, float[].class, length));
    }

    @Override
    Float get(int index) {
        return elements()[index];
    }

    @Override
    void set(int index, Float value) {
        elements()[index] = value;
    }

    @Override
    Float zero() {
        return -0f;
    }

    @Override
    Float add(Float left, Float right) {
        return left + right;
    }

    @Override
    Float sumTile(int begin, int count) {
        return addUp(begin, count, false, -0f, -0f);
    }

    @Override
    Float scanTile(int begin, int count, Float chunks, Float tiles) {
        return addUp(begin, count, true, chunks, tiles);
    }

    @Override
    long code(int index) {
        return codeOf(elements()[index]);
    }

    @Override
    void setCode(int index, long code) {
        elements()[index] = Float.intBitsToFloat(turnNegatives((int) code + NEGATIVE_NANS));
    }

    @Override
    long ceiling() {
        return codeOf(Float.POSITIVE_INFINITY) + 1;
    }

    private static int codeOf(float value) {
        return turnNegatives(Float.floatToRawIntBits(value)) - NEGATIVE_NANS;
    }

    /** The bits of negative numbers run the wrong way. It is its own inverse. */
    private static int turnNegatives(int bits) {
        return bits ^ (bits >> Integer.SIZE - 1 & Integer.MAX_VALUE);
    }

    private float addUp(int begin, int count, boolean stores, float chunks, float tiles) {
        float rows = -0f;
        float runs = -0f;
        for (int run = 0; run < count; run += PrefixSum.RUN) {
            float sum = -0f;
            for (int offset = run; offset < run + PrefixSum.RUN && offset < count; offset++) {
                sum += array[begin + offset];
                if (stores) {
                    array[begin + offset] = chunks + (tiles + (rows + (runs + sum)));
                }
            }
            runs += sum;
            if ((run + PrefixSum.RUN) % PrefixSum.ROW == 0) {
                rows += runs;
                runs = -0f;
            }
        }
        return rows + runs;
    }

    private float[] elements() {
        return array != null ? array : array_$local$;
    }
}
