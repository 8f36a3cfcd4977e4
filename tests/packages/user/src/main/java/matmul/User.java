package matmul;

import dev.kernlift.Parallel;

/** Runs the sample, and then a lambda, whose class each version of Java makes in its own way. */
public final class User {
    private User() {
    }

    public static void main(String[] arguments) {
        Main.main(arguments);
        int[] values = {20, 21, 1};
        System.out.println("Sum: " + Parallel.sumLong(values.length, i -> values[i]));
    }
}
