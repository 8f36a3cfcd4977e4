package dev.kernlift.internal.parallel;

import dev.kernlift.Attempt;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;

/**
 * The call of a loop or of a reduction of numbers. If a device fails in a later round of a reduction, the next place
 * goes on from that round, so that no term is worked out twice.
 */
final class LoopCall extends Call {
    private final Loop first;
    private Loop pending;
    /** The partial results that the pending round reads and writes, where they stay on a device; else null. */
    private ResidentArray input;
    private ResidentArray output;

    LoopCall(Loop first) {
        super(Site.of(first));
        this.first = first;
        this.pending = first;
    }

    /** Runs a loop and those that follow it, and gives the last. Throws what the user's code throws. */
    static Loop execute(Loop loop) {
        if (loop.isEmpty()) {
            skip();
            return loop;
        }
        LoopCall call = new LoopCall(loop);
        call.execute();
        return call.pending;
    }

    @Override
    public Class<?> codeClass() {
        return first.body().getClass();
    }

    @Override
    public long items() {
        return Loop.itemsOf(pending.range());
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
        Fold grouped = site.inGroupsOn(pending, device);
        if (grouped != null) {
            Outcome outcome = launch(grouped, device);
            Outcome.Status status = outcome.status();
            if (status == Outcome.Status.DONE || status == Outcome.Status.THREW || status == Outcome.Status.LOST) {
                pending = grouped;
                return outcome;
            }
            if (status == Outcome.Status.FAILED_LASTING) {
                site.noteFailureInGroups(device);
            }
        }
        return launch(pending, device);
    }

    private Outcome launch(Loop loop, DeviceInfo device) {
        release(output);
        output = null;
        Object results = loop instanceof Fold ? ((Fold) loop).results() : null;
        if (results != null && !((Fold) loop).endsHere()) {
            output = new ResidentArray(results);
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

    @Override
    void explain(StringBuilder text) {
        DeviceInfo device = route.firstDevice();
        Loop grouped = site.inGroupsOn(pending, device);
        Loop loop = grouped != null ? grouped : first;
        if (loop instanceof Fold) {
            ((Fold) loop).results();
        }
        text.append("Plan for ").append(site.name).append(":\n\n");
        text.append(site.explain(loop, device)).append('\n');
    }

    @Override
    String indicesOf(int[] ids) {
        return first.indicesOf(ids);
    }

    @Override
    void releaseScratch() {
        release(input);
        release(output);
    }

    private static void release(ResidentArray array) {
        if (array != null) {
            array.lease().end();
        }
    }
}
