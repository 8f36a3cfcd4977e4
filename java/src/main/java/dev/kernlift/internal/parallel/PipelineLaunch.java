package dev.kernlift.internal.parallel;

import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Outcome;

/** A {@link Pipeline} that a batch has put off. It waits for the device only where a stage has an answer. */
public final class PipelineLaunch implements Deferred {
    private final PipelineCall call;
    private final DeviceInfo device;

    /** Its device is null if it cannot be queued. The workspace must stay open until the queue has finished. */
    public PipelineLaunch(Pipeline<?> pipeline, Workspace workspace) {
        call = new PipelineCall(pipeline, workspace);
        device = call.deviceForQueueing();
    }

    /** The call's result. Needs: it has been queued, or has no {@link #items}. */
    public Object result() {
        if (items() == 0) {
            Call.skip();
        }
        return call.pipeline.result();
    }

    @Override
    public DeviceInfo device() {
        return device;
    }

    @Override
    public long items() {
        return call.items();
    }

    @Override
    public Outcome enqueue(BatchQueue queue, int ticket) {
        Outcome outcome = call.enqueue(queue, ticket);
        if (outcome.status() != Outcome.Status.DONE && call.hasCalledUser()) {
            // The user's function may have stored something, so it cannot be called again from here.
            throw queue.abandon(outcome.diagnostics());
        }
        return outcome;
    }

    @Override
    public void conclude(Outcome outcome) {
        call.conclude(outcome);
    }

    @Override
    public String explain() {
        StringBuilder text = new StringBuilder();
        call.explain(text);
        return text.toString();
    }

    @Override
    public Object code() {
        return call.site;
    }
}
