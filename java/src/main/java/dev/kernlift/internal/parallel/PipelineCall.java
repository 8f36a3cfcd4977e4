package dev.kernlift.internal.parallel;

import dev.kernlift.Attempt;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Outcome;
import java.lang.reflect.Array;

/**
 * The call of a {@link Pipeline}. If a device fails, the next place starts again where that is harmless. Otherwise it
 * goes on from the stage that failed, so that no function of the user's is called twice for an index.
 */
final class PipelineCall extends Call {
    final Pipeline<?> pipeline;
    final Workspace workspace;
    /** The number of the stage that is to run next. */
    private int pending;
    /** Null until it has been asked for. Asking again would have the pipeline start afresh, without its results. */
    private Stage first;

    PipelineCall(Pipeline<?> pipeline, Workspace workspace) {
        super(Site.of(pipeline.getClass(), pipeline.body(), pipeline.operator()));
        this.pipeline = pipeline;
        this.workspace = workspace;
    }

    @Override
    public Class<?> codeClass() {
        return pipeline.body().getClass();
    }

    @Override
    public String name() {
        String builtIn = pipeline.builtInName();
        return builtIn != null ? builtIn : super.name();
    }

    @Override
    public long items() {
        return pipeline.size;
    }

    @Override
    public Outcome runOnDevice(int step) {
        DeviceInfo device = route.step(step).device();
        // A CPU may work on Java's own arrays, where a queue would have copies.
        Outcome report = pending == 0 && device.type() != DeviceInfo.Type.CPU ? runQueued(device) : Outcome.QUIET;
        if (report.status() != Outcome.Status.DONE) {
            return report;
        }
        for (Stage stage = pendingStage(); stage != null; pending++, stage = pendingStage()) {
            workspace.keep();
            Outcome outcome = run(stage, device);
            if (outcome.status() != Outcome.Status.DONE) {
                return outcome.status() == Outcome.Status.THREW ? outcome : afterFailure(outcome);
            }
            report = report.diagnostics().isEmpty() ? outcome : report;
        }
        return report;
    }

    @Override
    public Outcome bringHome() {
        Outcome loss = workspace.fetch();
        workspace.release();
        return loss;
    }

    @Override
    public Fault runInJava(Attempt.Place place) {
        for (Stage stage = pendingStage(); stage != null; pending++, stage = pendingStage()) {
            stage.prepareForJava();
            Fault fault = InJava.run(stage, place == Attempt.Place.SEQUENTIAL);
            if (fault != null) {
                return fault;
            }
        }
        return null;
    }

    @Override
    void explain(StringBuilder text) {
        DeviceInfo device = route.firstDevice();
        first = first != null ? first : pendingStage();
        Stage grouped = device == null ? null : inGroupsOn(first, device);
        Stage stage = grouped != null ? grouped : first;
        text.append("Plan for the first launch of ").append(name()).append(":\n\n");
        text.append(new DeviceBinding(stage, programsOf(stage)).explain(device, stage.launch())).append('\n');
    }

    @Override
    String indicesOf(int[] ids) {
        return null;
    }

    @Override
    void releaseScratch() {
        workspace.release();
    }

    /**
     * Queues the stages that are left, up to one that the queue refuses. It waits where a stage has an answer.
     *
     * @param insists whether to queue a stage itself where its twin is refused
     */
    Outcome enqueue(BatchQueue queue, int ticket, boolean insists) {
        Outcome report = Outcome.QUIET;
        for (Stage stage = pendingStage(); stage != null; pending++, stage = pendingStage()) {
            workspace.keep();
            Stage grouped = inGroupsOn(stage, queue.device());
            Outcome outcome = enqueue(grouped != null ? grouped : stage, queue, ticket);
            if (outcome.status() != Outcome.Status.DONE && grouped != null && insists) {
                outcome = enqueue(stage, queue, ticket);
            }
            if (outcome.status() != Outcome.Status.DONE) {
                return outcome;
            }
            report = report.diagnostics().isEmpty() ? outcome : report;
            if (stage.answer() != null) {
                fetch(stage.answer(), queue);
            }
        }
        return report;
    }

    /** Whether a stage that calls a function of the user's has run, or been queued. */
    boolean hasCalledUser() {
        return pending > 0 && pipeline.builtInName() == null;
    }

    /** Runs as many stages as a queue will take, which spares the waits between them and any copies. */
    private Outcome runQueued(DeviceInfo device) {
        try (BatchQueue queue = new BatchQueue(device)) {
            try {
                Outcome outcome = enqueue(queue, 0, false);
                queue.commit();
                return outcome.status() == Outcome.Status.DONE ? outcome : Outcome.QUIET;
            } catch (BatchQueue.Interruption interruption) {
                if (interruption.outcome.status() != Outcome.Status.THREW) {
                    throw interruption;
                }
                queue.commit();
                return interruption.outcome;
            }
        } catch (BatchQueue.Interruption failure) {
            // The queue has undone all its stages.
            pending = 0;
            workspace.release();
            return failure.outcome;
        }
    }

    private static Outcome enqueue(Stage stage, BatchQueue queue, int ticket) {
        return queue.enqueue(stage, programsOf(stage), stage.launch(), ticket);
    }

    private static void fetch(Object answer, BatchQueue queue) {
        Object one = Array.newInstance(answer.getClass().getComponentType(), 1);
        for (int index = 0; index < Array.getLength(answer); index++) {
            queue.fetch(answer, index, one);
            System.arraycopy(one, 0, answer, index, 1);
        }
        queue.drop(answer);
    }

    /** The stage's twin, if it has one and the device suits it; or null. */
    private Stage inGroupsOn(Stage stage, DeviceInfo device) {
        boolean suits = (device.type() != DeviceInfo.Type.CPU || device.isEmulator())
                && device.maxGroupSize() >= GroupStage.WIDTH && !site.hasFailedInGroups(device);
        return suits ? stage.inGroups(device) : null;
    }

    private static long programsOf(Stage stage) {
        return Site.of(stage).programsOf(stage);
    }

    private Stage pendingStage() {
        Stage stage = pipeline.stage(pending, workspace);
        first = pending == 0 ? stage : first;
        return stage;
    }

    /** Where the groups cannot run, as for lack of local memory, nothing has changed, and the stage itself runs. */
    private Outcome run(Stage stage, DeviceInfo device) {
        Stage grouped = inGroupsOn(stage, device);
        if (grouped != null) {
            Outcome outcome = DeviceBinding.run(grouped, programsOf(grouped), device, grouped.launch());
            Outcome.Status status = outcome.status();
            if (status != Outcome.Status.FAILED_LASTING && status != Outcome.Status.FAILED_PASSING
                    || !outcome.spoiledArrays().isEmpty()) {
                return outcome;
            }
            if (status == Outcome.Status.FAILED_LASTING) {
                site.noteFailureInGroups(device);
            }
        }
        return DeviceBinding.run(stage, programsOf(stage), device, stage.launch());
    }

    /** Until the last stage, only scratch can have been lost. That stage may have begun to replace the input. */
    private Outcome afterFailure(Outcome failure) {
        if (pipeline.builtInName() == null || pending == 0) {
            return failure;
        }
        boolean isLast = pipeline.stage(pending + 1, workspace) == null;
        if (isLast && (failure.status() == Outcome.Status.LOST || !failure.spoiledArrays().isEmpty()
                || pipeline.changesResident())) {
            return failure;
        }
        pending = 0;
        workspace.release();
        return failure.withoutDamage();
    }
}
