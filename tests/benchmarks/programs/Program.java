package programs;

import java.util.SplittableRandom;

/** A loop of launches. Each run starts from the results of the one before. Its fields reach all its arrays. */
interface Program extends Runnable {
    /** A hash of its results. */
    int digest();

    /** Values from 0 to 1. */
    static float[] floats(int count, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextDouble();
        }
        return values;
    }
}
