package matmul;

import dev.kernlift.Parallel;
import java.util.Arrays;

/** Runs the sample, and then a lambda, whose class each version of Java makes in its own way. */
public final class User {
    private User() {
    }

    public static void main(String[] arguments) {
        Main.main(arguments);
        int[] values = {20, 21, 1};
        System.out.println("Sum: " + Parallel.sumLong(values.length, i -> {
            // Only native code names the class that stands in for this, so a jar's minimiser could drop it.
            int[] pair = {values[i], 0};
            Arrays.sort(pair);
            return pair[1];
        }));
    }
}
