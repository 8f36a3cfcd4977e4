package dev.kernlift.internal.standin;

import java.util.concurrent.ThreadLocalRandom;

/**
 * What a device runs for random numbers that have no seed. They all come from {@link ThreadLocalRandom}, whose state
 * the translator keeps for each work item. Only the translator reads this class.
 */
public final class RandomStandIns {
    private RandomStandIns() {
    }

    /** For {@code Math.random()}. */
    static double random() {
        return ThreadLocalRandom.current().nextDouble();
    }

    /** For a generator that is made without one. */
    static long seed() {
        return ThreadLocalRandom.current().nextLong();
    }

    /** For {@link ThreadLocalRandom}'s, which keeps a spare value in the JVM. This is the Box-Muller transform. */
    static double nextGaussian() {
        return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    }
}
