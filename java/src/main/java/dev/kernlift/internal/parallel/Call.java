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
import dev.kernlift.internal.launch.ResidentArray;
import java.util.List;

/**
 * One call of {@code Parallel}, as a job for the fallback chain. If a device fails in a later round of a reduction, the
 * next place goes on from that round, so that no term is worked out twice.
 */
final class Call implements Job {
    private static final Execution NOTHING_RAN = new Execution(List.of(), List.of());
    /** The caller's fellow work items keep the processors busy, and a launch for each would cost more than its loop. */
    private static final Route WITHIN_ITEM = new Route();

    static {
        WITHIN_ITEM.add(Step.inJava(Attempt.Place.SEQUENTIAL, true));
    }

    private final Loop first;
    final Site site;
    private final Route route = ThreadPool.isInWorkItem() ? WITHIN_ITEM : DefaultRoute.get();
    private Loop pending;
    /** The partial results that the pending round reads and writes, where they stay on a device; else null. */
    private ResidentArray input;
    private ResidentArray output;

    Call(Loop first) {
        this.first = first;
        this.site = Site.of(first);
        this.pending = first;
    }

    /** Runs a loop and those that follow it, and gives the last. Throws what the user's code throws. */
    static Loop execute(Loop loop) {
        if (loop.isEmpty()) {
            skip();
            return loop;
        }
        Call call = new Call(loop);
        Cancellation cancellation = Cancellation.current();
        if (cancellation == null) {
            call.run();
            return call.pending;
        }
        cancellation.begin();
        try {
            call.run();
        } finally {
            cancellation.end();
        }
        return call.pending;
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
    public Class<?> codeClass() {
        return first.body().getClass();
    }

    @Override
    public String name() {
        return site.name;
    }

    @Override
    public long items() {
        return Loop.gridOf(pending.range()).items();
    }

    @Override
    public Outcome runOnDevice(int step) {
        DeviceInfo device = route.step(step).device();
        Outcome report = null;
        while (true) {
            Outcome outcome = runPending(device);
            if (outcome.status() != Outcome.Status.DONE) {
                return outcome;
            }
            report = report == null || report.diagnostics().isEmpty() ? outcome : report;
            if (!advance()) {
                return report;
            }
        }
    }

    @Override
    public Outcome bringHome() {
        return input == null ? null : input.fetch();
    }

    @Override
    public Fault runInJava(Attempt.Place place) {
        Fault fault;
        do {
            pending = pending.forJava();
            fault = InJava.run(pending, place == Attempt.Place.SEQUENTIAL);
        } while (fault == null && advance());
        return fault;
    }

    /** Groups spare a GPU a launch. Where they cannot run, nothing has changed, and the rounds go one by one. */
    private Outcome runPending(DeviceInfo device) {
        Fold grouped = inGroupsOn(device);
        if (grouped != null) {
            Outcome outcome = launch(grouped, device);
            Outcome.Status status = outcome.status();
            if (status == Outcome.Status.DONE || status == Outcome.Status.THREW || status == Outcome.Status.LOST) {
                pending = grouped;
                return outcome;
            }
            if (status == Outcome.Status.FAILED_LASTING) {
                site.withoutGroups.add(device);
            }
        }
        return launch(pending, device);
    }

    private Outcome launch(Loop loop, DeviceInfo device) {
        release(output);
        output = null;
        if (loop instanceof Fold && !((Fold) loop).endsHere()) {
            output = new ResidentArray(((Fold) loop).results());
            output.keep(true);
        }
        Site own = loop.body() == first.body() ? site : Site.of(loop);
        return own.run(loop, device);
    }

    /** Makes the next round the pending one, if there is one. */
    private boolean advance() {
        Fold next = pending.next();
        if (next != null) {
            pending = next;
            release(input);
            input = output;
            output = null;
        }
        return next != null;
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
            release(input);
            release(output);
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

    void explain(StringBuilder text) {
        DeviceInfo device = route.firstDevice();
        Loop grouped = inGroupsOn(device);
        Loop loop = grouped != null ? grouped : first;
        if (loop instanceof Fold) {
            ((Fold) loop).results();
        }
        text.append("Plan for ").append(site.name).append(":\n\n");
        text.append(site.explain(loop, device)).append('\n');
    }

    /** The pending loop in groups, if it has such a form and the device (null for a typical GPU) suits it. */
    Fold inGroupsOn(DeviceInfo device) {
        boolean suits = pending instanceof Fold
                && (device == null || device.type() != DeviceInfo.Type.CPU && !site.withoutGroups.contains(device));
        return suits ? pending.inGroups() : null;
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

    private static void release(ResidentArray array) {
        if (array != null) {
            array.lease().end();
        }
    }

    /** Languages other than Java let a function throw a checked exception. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
