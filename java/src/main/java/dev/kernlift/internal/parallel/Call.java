package dev.kernlift.internal.parallel;

import dev.kernlift.Attempt;
import dev.kernlift.Execution;
import dev.kernlift.internal.base.Cancellation;
import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.chain.DefaultRoute;
import dev.kernlift.internal.chain.Job;
import dev.kernlift.internal.chain.LastLaunch;
import dev.kernlift.internal.chain.Route;
import dev.kernlift.internal.chain.Step;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.launch.Outcome;
import java.util.List;

/** One call of {@code Parallel}, as a job for the fallback chain. */
abstract class Call implements Job {
    private static final Execution NOTHING_RAN = new Execution(List.of(), List.of());
    /** The caller's fellow work items keep the processors busy, and a launch for each would cost more than its loop. */
    private static final Route WITHIN_ITEM = new Route();

    static {
        WITHIN_ITEM.add(Step.inJava(Attempt.Place.SEQUENTIAL, true));
    }

    final Site site;
    final Route route = ThreadPool.isInWorkItem() ? WITHIN_ITEM : DefaultRoute.get();

    Call(Site site) {
        this.site = site;
    }

    /** Adds the plan of its first launch. */
    abstract void explain(StringBuilder text);

    /** As {@link Loop#indicesOf}. */
    abstract String indicesOf(int[] ids);

    /** Frees what its launches have kept on a device for one another. */
    abstract void releaseScratch();

    /** Runs it, and throws what the user's code throws. */
    final void execute() {
        Cancellation cancellation = Cancellation.current();
        if (cancellation == null) {
            run();
            return;
        }
        cancellation.begin();
        try {
            run();
        } finally {
            cancellation.end();
        }
    }

    /** As {@link Chain#deviceForQueueing}. */
    DeviceInfo deviceForQueueing() {
        return Chain.deviceForQueueing(route, site.history);
    }

    /** Keeps the record of a call that a batch has queued on that device. Throws what the user's code threw. */
    void conclude(Outcome outcome) {
        LastLaunch last = site.lastLaunch;
        if (last != null && outcome.isUneventful() && last.ranFirstOn(route, site.history)) {
            Records.note(last.record());
        } else {
            runChain(null, outcome);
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
    public String name() {
        return site.name;
    }

    private void run() {
        StringBuilder explanation = Records.explanation();
        if (explanation != null) {
            explain(explanation);
        }
        try {
            LastLaunch last = site.lastLaunch;
            Outcome tried = last == null ? null : last.follow(this, route, site.history);
            if (tried != null && tried.isUneventful()) {
                Records.note(last.record());
            } else {
                runChain(last, tried);
            }
        } finally {
            releaseScratch();
        }
    }

    private void runChain(LastLaunch last, Outcome tried) {
        Chain chain = new Chain(this, route, site.history);
        try {
            chain.run(last, tried);
        } finally {
            if (chain.lastLaunch() != last) {
                site.lastLaunch = chain.lastLaunch();
            }
            Records.note(chain.execution());
        }
        if (chain.fault() != null) {
            Call.<RuntimeException>raise(exceptionOf(chain.fault(), chain.outcome() != null));
        }
    }

    private Throwable exceptionOf(Fault fault, boolean fromDevice) {
        Throwable thrown = fault.exception();
        Stacks.complete(thrown, fromDevice);
        String indices = indicesOf(fault.item());
        if (indices != null) {
            FailedIndex.attach(thrown, "index " + indices + " of " + site.name);
        }
        return thrown;
    }

    /** Languages other than Java let a function throw a checked exception. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
