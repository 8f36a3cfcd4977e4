package dev.kernlift.internal.parallel;

import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Outcome;
import java.lang.reflect.Array;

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
        Outcome report = Outcome.QUIET;
        for (int number = 0; ; number++) {
            Stage stage = call.pipeline.stage(number, call.workspace);
            if (stage == null) {
                return report;
            }
            call.workspace.keep();
            Outcome outcome = enqueue(stage, queue, ticket);
            if (outcome.status() != Outcome.Status.DONE) {
                if (number == 0 || call.pipeline.builtInName() != null) {
                    return outcome;
                }
                // The user's function may have stored something, so it cannot be called again from here.
                throw queue.abandon(outcome.diagnostics());
            }
            report = report.diagnostics().isEmpty() ? outcome : report;
            if (stage.answer() != null) {
                fetch(stage.answer(), queue);
            }
        }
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

    private Outcome enqueue(Stage stage, BatchQueue queue, int ticket) {
        Stage grouped = call.inGroupsOn(stage, device);
        Outcome outcome = grouped == null ? null
                : queue.enqueue(grouped, PipelineCall.programsOf(grouped), grouped.launch(), ticket);
        return outcome != null && outcome.status() == Outcome.Status.DONE
                ? outcome : queue.enqueue(stage, PipelineCall.programsOf(stage), stage.launch(), ticket);
    }

    private static void fetch(Object answer, BatchQueue queue) {
        Object one = Array.newInstance(answer.getClass().getComponentType(), 1);
        for (int index = 0; index < Array.getLength(answer); index++) {
            queue.fetch(answer, index, one);
            System.arraycopy(one, 0, answer, index, 1);
        }
        queue.drop(answer);
    }
}
