package dev.kernlift.internal.parallel;

import com.aparapi.internal.kernel.DefaultRoute;
import com.aparapi.internal.kernel.Log;
import dev.kernlift.Attempt;
import dev.kernlift.Execution;
import dev.kernlift.internal.DeviceBinding;
import dev.kernlift.internal.DeviceInfo;
import dev.kernlift.internal.KeptArray;
import dev.kernlift.internal.Launch;
import dev.kernlift.internal.Outcome;
import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.chain.Job;
import dev.kernlift.internal.chain.Route;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.Grid;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;

/**
 * One call of {@code Parallel}, as a job for the fallback chain. If a device fails in a later round of a reduction, the
 * next place goes on from that round, so that no term is worked out twice.
 */
final class Call implements Job {
    private static final Execution NOTHING_RAN = new Execution(List.of(), List.of());

    private final Loop first;
    private final Site site;
    private final Route route = DefaultRoute.get();
    /** The results of each round so far that has left them on a device. */
    private final Map<Loop, KeptArray> scratch = new IdentityHashMap<>(2);
    private Loop pending;

    private Call(Loop first) {
        this.first = first;
        this.site = Site.of(first);
        this.pending = first;
    }

    /** Runs a loop and those that follow it, and throws what the user's code throws. */
    static void execute(Loop loop) {
        if (Loop.gridOf(loop.range()).items() == 0) {
            skip();
        } else {
            new Call(loop).run();
        }
    }

    /** Records a call that has no indices. */
    static void skip() {
        Records.note(NOTHING_RAN);
        StringBuilder explanation = Records.explanation();
        if (explanation != null) {
            explanation.append("The call at ").append(Stacks.placeOfCall()).append(" has no indices.\n\n");
        }
    }

    @Override
    public Class<?> codeClass() {
        return first.body().getClass();
    }

    @Override
    public String name() {
        return site.name;
    }

    @Override
    public Logger logger() {
        return Log.logger();
    }

    @Override
    public Outcome runOnDevice(int step) {
        DeviceInfo device = route.step(step).device();
        Outcome report = null;
        while (true) {
            Fold next = pending.next();
            boolean staysHere = next != null && !next.belongsOnHost();
            if (staysHere && !scratch.containsKey(pending)) {
                scratch.put(pending, new KeptArray(((Fold) pending).results()));
                scratch.get(pending).keep(true);
            }
            Outcome outcome = bind(pending).run(device, launchOf(pending));
            if (outcome.status() != Outcome.Status.DONE) {
                return outcome;
            }
            report = report == null || report.diagnostics().isEmpty() ? outcome : report;
            if (!staysHere) {
                InJava.finish(next);
                return report;
            }
            pending = next;
        }
    }

    @Override
    public Outcome bringHome() {
        return pending == first ? null : scratch.get(((Fold) pending).previous()).fetch();
    }

    @Override
    public Fault runInJava(Attempt.Place place) {
        return InJava.run(pending, place == Attempt.Place.SEQUENTIAL);
    }

    private void run() {
        StringBuilder explanation = Records.explanation();
        if (explanation != null) {
            explain(explanation);
        }
        Chain chain = new Chain(this, route, site.history);
        try {
            chain.run();
        } finally {
            Records.note(chain.execution());
            for (KeptArray array : scratch.values()) {
                array.release();
            }
        }
        if (chain.fault() != null) {
            Call.<RuntimeException>raise(exceptionOf(chain.fault(), chain.outcome() != null));
        }
    }

    private void explain(StringBuilder text) {
        text.append("Plan for ").append(site.name).append(":\n\n");
        text.append(new DeviceBinding(first).explain(route.firstDevice(), launchOf(first))).append('\n');
    }

    private DeviceBinding bind(Loop loop) {
        return (loop == first ? site : Site.of(loop)).bind(loop);
    }

    private Throwable exceptionOf(Fault fault, boolean fromDevice) {
        Throwable thrown = fault.exception();
        Stacks.complete(thrown, fromDevice);
        String indices = first.indicesOf(fault.item());
        if (indices != null) {
            FailedIndex.attach(thrown, "index " + indices + " of " + site.name);
        }
        return thrown;
    }

    private static Launch launchOf(Loop loop) {
        Grid grid = Loop.gridOf(loop.range());
        return new Launch(grid.globalSizes(), grid.localSizes());
    }

    /** Languages other than Java let a function throw a checked exception. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
