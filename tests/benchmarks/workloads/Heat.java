package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Heat diffusion over many passes; the two halves of one array take turns. */
final class Heat extends Job {
    static final class Worker extends Kernel {
        final float[] grid;
        final int side;

        Worker(int side) {
            this.side = side;
            grid = new float[2 * side * side];
        }

        @Override
        public void run() {
            int x = getGlobalId(0);
            int y = getGlobalId(1);
            int cells = side * side;
            int from = (getPassId() & 1) * cells + y * side + x;
            int to = (~getPassId() & 1) * cells + y * side + x;
            if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
                grid[to] = 0.25f * (grid[from - 1] + grid[from + 1] + grid[from - side] + grid[from + side]);
            }
        }
    }

    private static final int PASSES = 200;

    private final Worker kernel;
    private final int side;
    private final int passes;

    /** A reduced job has fewer passes rather than a smaller grid, which would fit the caches. */
    Heat(Size size) {
        side = size.isReduced() ? size.unscaled(512, 4096) : size.side(512, 4096);
        passes = size.isReduced() ? size.count(PASSES, PASSES) : PASSES;
        kernel = new Worker(side);
    }

    @Override
    Kernel kernel() {
        return kernel;
    }

    @Override
    void execute() {
        kernel.execute(Range.create2D(side, side), passes);
    }

    @Override
    void stream() {
        diffuse(kernel.grid, side, passes);
    }

    @Override
    Runnable byHand(HandDevice device) {
        device.load("heat.cl", device.inOut(kernel.grid), side);
        return () -> {
            for (int pass = 0; pass < passes; pass++) {
                device.setInt(2, pass);
                if (device.isCpu()) {
                    device.launch(side, 16);
                } else {
                    device.launch(side / 4, side, 64, 4);
                }
            }
        };
    }

    @Override
    List<Object> inputs() {
        return List.of(kernel.grid);
    }

    @Override
    List<Object> outputs() {
        return List.of();
    }

    @Override
    void reset() {
        Arrays.fill(kernel.grid, 0f);
        kernel.grid[side / 2 * side + side / 2] = 1f;
    }

    /** Heat spreads by a cell a pass, so a small grid gives all that the large one holds. */
    @Override
    void check(Accuracy accuracy) {
        int window = 2 * PASSES + 4;
        int margin = (side - window) / 2;
        float[] expected = new float[2 * window * window];
        expected[window / 2 * window + window / 2] = 1f;
        diffuse(expected, window, passes);
        for (int y = -margin; y < side - margin; y++) {
            for (int x = -margin; x < side - margin; x++) {
                boolean inside = x >= 0 && y >= 0 && x < window && y < window;
                float want = inside ? expected[y * window + x] : 0;
                accuracy.same(kernel.grid[(y + margin) * side + x + margin], want, 1e-6);
            }
        }
        // A random walk in two dimensions is home after 2m steps with probability (C(2m, m) / 4^m)^2.
        double home = 1;
        for (int m = 1; m <= passes / 2; m++) {
            home *= (2.0 * m - 1) / (2.0 * m);
        }
        Accuracy.near(kernel.grid[side / 2 * side + side / 2], home * home, 1e-6);
    }

    private static void diffuse(float[] grid, int side, int passes) {
        for (int pass = 0; pass < passes; pass++) {
            int source = (pass & 1) * side * side;
            int target = (~pass & 1) * side * side;
            IntStream.range(0, side).parallel().forEach(y -> {
                for (int x = 0; x < side; x++) {
                    int from = source + y * side + x;
                    if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
                        grid[target + y * side + x] =
                                0.25f * (grid[from - 1] + grid[from + 1] + grid[from - side] + grid[from + side]);
                    }
                }
            });
        }
    }
}
