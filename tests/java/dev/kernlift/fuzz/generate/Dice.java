package dev.kernlift.fuzz.generate;

import java.util.List;
import java.util.SplittableRandom;

/** Every choice that goes into one kernel. */
final class Dice {
    /** With a number after them, most of these are OpenCL's type names. */
    private static final List<String> PREFIXES = List.of("v", "v", "v", "v", "v", "v", "half", "uint", "float");

    private final SplittableRandom random;
    private int names;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return least + below(most - least + 1);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    long bits() {
        return random.nextLong();
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String oneOf(String... choices) {
        return choices[below(choices.length)];
    }

    String name(String prefix) {
        return prefix + ++names;
    }

    String variableName() {
        return name(pick(PREFIXES));
    }
}
