package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import dev.kernlift.Attempt;
import dev.kernlift.internal.chain.Job;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.executor.Sequential;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.launch.Outcome;

/** An execute of a kernel, as a job for the fallback chain. It serves again for executes that are just like it. */
final class KernelJob implements Job {
    private final Kernel kernel;
    private final KernelRunner runner;
    private final KernelRoute plan;
    private final Grid grid;
    private final int[] global;
    private final int[] local;
    private final int passes;
    private final boolean explicit;
    private final boolean localIsDerived;
    private final Launch launch;
    private Range range;
    private long javaStart;

    KernelJob(Kernel kernel, KernelRoute plan, Range range, Grid grid, int passes) {
        this.kernel = kernel;
        this.runner = KernelAccess.runnerOf(kernel);
        this.plan = plan;
        this.range = range;
        this.grid = grid;
        this.passes = passes;
        explicit = runner.keepsArraysOnDevice();
        localIsDerived = range.isLocalIsDerived();
        global = grid.globalSizes();
        local = grid.localSizes();
        launch = new Launch(global, local).localIsDerived(localIsDerived).passes(passes).explicit(explicit)
                .gate(runner.passes()).profiled(Config.enableProfiling || Config.enableProfilingCSV);
    }

    /** The grid of a range, which is this job's own if it has the same sizes. */
    Grid gridOf(Range other) {
        boolean same = other != null && other.getDims() == global.length;
        for (int dimension = 0; same && dimension < global.length; dimension++) {
            same = other.getGlobalSize(dimension) == global[dimension]
                    && other.getLocalSize(dimension) == local[dimension];
        }
        return same ? grid : KernelAccess.gridOf(other);
    }

    /** Needs: the range's grid from {@link #gridOf}. */
    boolean serves(KernelRoute otherPlan, Range other, Grid otherGrid, int otherPasses) {
        return otherPlan == plan && otherGrid == grid && otherPasses == passes
                && explicit == runner.keepsArraysOnDevice() && localIsDerived == other.isLocalIsDerived();
    }

    /** Starts an execute, with the range that code in Java will see. Needs: one that the job {@link #serves}. */
    void use(Range other) {
        launch.rewind();
        if (range != other) {
            range = other;
        }
    }

    @Override
    public Class<?> codeClass() {
        return kernel.getClass();
    }

    @Override
    public long items() {
        return grid.items();
    }

    KernelRoute plan() {
        return plan;
    }

    /** The launch as the device of that step sees it. */
    Launch launchFor(int step) {
        Device device = plan.device(step);
        return launch.sharedMemory(!(device instanceof OpenCLDevice) || ((OpenCLDevice) device).isSharedMemory());
    }

    @Override
    public Outcome runOnDevice(int step) {
        Outcome outcome = runner.binding(kernel).run(plan.route().step(step).device(), launchFor(step));
        if (Config.enableShowGeneratedOpenCL) {
            Reports.showSource(kernel, outcome);
        }
        return outcome;
    }

    @Override
    public Outcome bringHome() {
        return runner.bringHome();
    }

    @Override
    public Fault runInJava(Attempt.Place place) {
        javaStart = System.nanoTime();
        if (grid.items() == 0) {
            return null;
        }
        return place == Attempt.Place.ALTERNATIVE_ALGORITHM ? runAlternative()
                : place == Attempt.Place.SEQUENTIAL ? runInSequence() : runOnPool();
    }

    /** The moment at which the passes started in Java. */
    long javaStart() {
        return javaStart;
    }

    private Fault runAlternative() {
        try {
            for (int pass = launch.firstPass(); mayStart(pass); pass++) {
                kernel.executeFallbackAlgorithm(range, pass);
            }
            return null;
        } catch (Throwable thrown) {
            return new Fault(thrown, null);
        }
    }

    private Fault runInSequence() {
        if (grid.positions() > 1 && !range.isLocalIsDerived()) {
            throw new IllegalStateException("sequential execution needs a local size of 1, but the range is " + range);
        }
        Grid ungrouped = grid.ungrouped();
        Fault fault = null;
        try (Clones clones = new Clones(kernel, range, ungrouped, true)) {
            Body.Worker worker = clones.newSoleWorker();
            for (int pass = launch.firstPass(); fault == null && mayStart(pass); pass++) {
                fault = Sequential.run(worker, clones.order(), ungrouped, pass);
            }
        }
        return fault;
    }

    /** A range that the program made keeps its groups, since the program may have sized arrays by them. */
    private Fault runOnPool() {
        Range regrouped = runner.madeForDevice(range) ? JavaDevice.THREAD_POOL.createRange(grid.globalSize(0)) : range;
        Grid poolGrid = gridOf(regrouped);
        Fault fault = null;
        try (Clones clones = new Clones(kernel, regrouped, poolGrid, false)) {
            for (int pass = launch.firstPass(); fault == null && mayStart(pass); pass++) {
                fault = clones.runOnPool(poolGrid, pass);
            }
        }
        return fault;
    }

    private boolean mayStart(int pass) {
        return pass < passes && runner.passes().test(pass);
    }
}
