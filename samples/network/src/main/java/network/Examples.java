package network;

import java.util.SplittableRandom;

/** Generated images of ten classes. Each is its class's faint pattern under much stronger noise. */
record Examples(float[] pixels, int[] labels) {
    static final int PIXELS = 784;
    static final int CLASSES = 10;
    private static final float CONTRAST = 0.2f;

    static Examples generate(int count, long seed) {
        float[] patterns = noise(CLASSES * PIXELS, new SplittableRandom(0));
        SplittableRandom random = new SplittableRandom(seed);
        float[] pixels = noise(count * PIXELS, random);
        int[] labels = random.ints(count, 0, CLASSES).toArray();
        for (int example = 0; example < count; example++) {
            for (int pixel = 0; pixel < PIXELS; pixel++) {
                pixels[example * PIXELS + pixel] += CONTRAST * patterns[labels[example] * PIXELS + pixel];
            }
        }
        return new Examples(pixels, labels);
    }

    /** Values from -1 to 1. */
    static float[] noise(int count, SplittableRandom random) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = 2 * random.nextFloat() - 1;
        }
        return values;
    }

    int count() {
        return labels.length;
    }
}
