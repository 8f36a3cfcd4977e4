package workloads;

import java.util.Random;

/** The numbers of {@link Random} without its atomic step, which would take longer than most workloads. */
final class Dice extends Random {
    private static final long serialVersionUID = 1L;
    private static final long MULTIPLIER = 0x5DEECE66DL;

    private long state;

    Dice(long seed) {
        state = seed ^ MULTIPLIER;
    }

    @Override
    protected int next(int bits) {
        state = state * MULTIPLIER + 11;
        return (int) (state << 16 >>> 64 - bits);
    }

    static float[] floats(int length, long seed) {
        Dice dice = new Dice(seed);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = dice.nextFloat();
        }
        return values;
    }

    int[] below(int bound, int length) {
        int[] values = new int[length];
        for (int i = 0; i < length; i++) {
            values[i] = nextInt(bound);
        }
        return values;
    }
}
