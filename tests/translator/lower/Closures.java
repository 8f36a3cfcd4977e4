import com.aparapi.Kernel;
import java.util.function.IntUnaryOperator;

/** A lambda is called directly, and an array that an item makes becomes private memory. */
final class Closures extends Kernel {
    int[][] rows;

    @Override
    public void run() {
        int i = getGlobalId();
        int[] counts = new int[4];
        IntUnaryOperator bin = value -> value + i & 3;
        for (int value : rows[i]) {
            counts[bin.applyAsInt(value)]++;
        }
        rows[i][0] = counts[0];
    }
}
