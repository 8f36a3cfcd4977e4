package workloads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;

/** Heat diffusion over many passes; the two halves of one array take turns. */
final class Heat extends Kernel {
    private static final int PASSES = 200;

    final float[] grid;
    final int side;

    Heat(int side) {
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

    static Workload.Result measure(Workload workload) {
        int side = workload.size(512, 4096);
        Heat kernel = new Heat(side);
        int centre = side / 2 * side + side / 2;
        Runnable reset = () -> {
            Arrays.fill(kernel.grid, 0f);
            kernel.grid[centre] = 1f;
        };
        double time = Workload.median(5, reset, () -> kernel.execute(Range.create2D(side, side), PASSES));
        // A random walk in two dimensions is home after 2m steps with probability (C(2m, m) / 4^m)^2.
        double home = 1;
        for (int m = 1; m <= PASSES / 2; m++) {
            home *= (2.0 * m - 1) / (2.0 * m);
        }
        Workload.near(kernel.grid[centre], home * home, 1e-6);
        return new Workload.Result(kernel, time);
    }
}
