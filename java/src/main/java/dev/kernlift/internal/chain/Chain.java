package dev.kernlift.internal.chain;

import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.internal.executor.Fault;
import dev.kernlift.internal.launch.Counters;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import dev.kernlift.internal.recording.Trace;
import dev.kernlift.internal.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/** Takes one job along a route until it has run, as far as {@code kernlift.fallback} allows, and keeps the record. */
public final class Chain {
    /** A mistake in the program, which Aparapi's contract makes an exception rather than a reason to fall back. */
    private static final int PRIVATE_ARRAY_TOO_LONG = 113;

    private final Job job;
    private final Route route;
    private final History history;
    private List<Attempt> attempts = List.of();
    private List<Diagnostic> notes = List.of();
    /** What failed devices have partly overwritten. */
    private final List<String> spoiled = new ArrayList<>(0);
    private LastLaunch lastLaunch;
    private boolean refused;
    /** What the first step has reported, once it has. */
    private Outcome first;
    private Outcome outcome;
    private Fault fault;
    private long turnedAt;

    /** Prepares one launch. */
    public Chain(Job job, Route route, History history) {
        this.job = job;
        this.route = route;
        this.history = history;
    }

    /**
     * The step at which a launch can be expected to run, or -1 if the route has no place at all. Where it can be
     * expected to throw, the first place that it would try.
     *
     * @param heedRefusal whether to suppose that the translator will answer as it last did
     */
    public static int expectedStep(Route route, History history, boolean heedRefusal) {
        Settings.Fallback fallback = Settings.get().fallback();
        int first = -1;
        for (int index = 0; index < route.size(); index++) {
            Step step = route.step(index);
            if (step.place() == null) {
                continue;
            }
            first = first < 0 ? index : first;
            boolean fails = step.device() != null
                    && (history.hasFailed(step.device()) || heedRefusal && history.wasRefused());
            if (!fails && allows(fallback, step, index)) {
                return index;
            }
        }
        return first;
    }

    private static boolean allows(Settings.Fallback fallback, Step step, int index) {
        if (fallback == Settings.Fallback.NONE && index > 0) {
            return false;
        }
        return fallback == Settings.Fallback.ALL || step.place() == null || step.device() != null || step.isChosen();
    }

    /**
     * Runs the job. An exception in the user's code ends the chain, and is left in {@link #fault}.
     *
     * @param earlier what an earlier launch of the same code gave as its {@link #lastLaunch}, or null
     * @param tried what the first device has already reported for this launch, or null
     * @return the index of the step at which it ran
     * @throws KernliftException if it ran nowhere, or a device took results with it
     */
    public int run(LastLaunch earlier, Outcome tried) {
        first = tried;
        if (earlier != null && tried != null && tried.isUneventful()) {
            outcome = tried;
            lastLaunch = earlier;
            return 0;
        }
        attempts = new ArrayList<>(1);
        notes = new ArrayList<>();
        boolean bears = earlier != null && earlier.bearsOn(route, history);
        Refusal refusal = bears ? earlier.refusal : null;
        if (bears && route.startsInJava() || refusal != null && refusal.standsFor(job)) {
            first = refusal == null ? null : refusal.outcome;
            int step = walk();
            lastLaunch = earlier;
            return step;
        }
        long items = job.items();
        long start = System.nanoTime();
        int step = walk();
        if (route.startsInJava() || step == 0 && outcome != null && outcome.isUneventful()) {
            lastLaunch = new LastLaunch(route, history, execution(), null);
        } else if (first != null && first.status() == Outcome.Status.REFUSED) {
            lastLaunch = new LastLaunch(route, history, execution(), new Refusal(first, refusal, items, start));
        }
        return step;
    }

    private int walk() {
        Settings.Fallback fallback = Settings.get().fallback();
        note(route.notes);
        for (int index = 0; index < route.size(); index++) {
            Step step = route.step(index);
            if (!allows(fallback, step, index)) {
                throw failure(fallback == Settings.Fallback.NONE
                        ? "could not run, and kernlift.fallback=none allows no second try"
                        : "could not run, and kernlift.fallback=devices rules out Java");
            }
            if (step.place() == null) {
                note(step.absence());
                Trace.missing(job.name(), step.absence());
            } else if (step.device() == null) {
                Counters.LAUNCHES_IN_JAVA.increment();
                countFallback(index);
                runInJava(step);
                return index;
            } else if (!refused && tryDevice(step, index)) {
                countFallback(index);
                return index;
            }
        }
        throw failure("could not run, and its list of preferred devices has no other place for it");
    }

    private static void countFallback(int step) {
        if (step > 0) {
            Counters.FALLBACKS.increment();
        }
    }

    /** The device on which a batch may queue a launch of this code, or null. */
    public static DeviceInfo deviceForQueueing(Route route, History history) {
        DeviceInfo device = route.leader;
        return device == null || history.hasFailed(device) || history.wasRefused() ? null : device;
    }

    /** The record so far. */
    public Execution execution() {
        return lastLaunch != null ? lastLaunch.record() : new Execution(attempts, notes);
    }

    /** What the next launch may follow, or null. */
    public LastLaunch lastLaunch() {
        return lastLaunch;
    }

    /** What the device on which the job ran reported; null if it ran in Java. */
    public Outcome outcome() {
        return outcome;
    }

    /** The moment at which the job was given to the device that ran it; or {@code start}, where that was at once. */
    public long turnedAt(long start) {
        return turnedAt == 0 ? start : turnedAt;
    }

    /** The exception that a work item threw, or null. */
    public Fault fault() {
        return fault;
    }

    /** The exception for an outcome that is {@code LOST}, which the record should end with. */
    public static KernliftException loss(String owner, Execution record, List<String> arrays) {
        return new KernliftException("results of " + owner
                + " were lost on a device; these arrays must be filled again: " + String.join(", ", arrays),
                record, arrays);
    }

    private boolean tryDevice(Step step, int index) {
        try (Trace trace = Trace.onDevice(job.name(), step.description())) {
            boolean ran = runOnDevice(step, index);
            if (!ran) {
                trace.failed(attempts.get(attempts.size() - 1).diagnostics());
            }
            return ran;
        }
    }

    private boolean runOnDevice(Step step, int index) {
        boolean hasReported = index == 0 && first != null;
        Attempt earlier = hasReported ? null : history.failureOn(step.device());
        if (earlier != null) {
            attempts.add(earlier);
            return false;
        }
        turnedAt = hasReported ? 0 : System.nanoTime();
        Outcome result = hasReported ? first : job.runOnDevice(index);
        first = index == 0 ? result : first;
        Outcome.Status status = result.status();
        boolean ran = status == Outcome.Status.DONE || status == Outcome.Status.THREW;
        Attempt attempt = step.attempt(ran, result.diagnostics());
        attempts.add(attempt);
        if (!ran) {
            throwIfMisused(result.diagnostics());
            spoiled.addAll(result.spoiledArrays());
        }
        refused = status == Outcome.Status.REFUSED;
        history.setRefused(refused);
        if (status == Outcome.Status.LOST) {
            throw loss(job.name(), execution(), result.lostArrays());
        }
        if (status == Outcome.Status.FAILED_LASTING) {
            history.remember(step.device(), attempt);
        }
        if (ran) {
            outcome = result;
            fault = status == Outcome.Status.THREW ? new Fault(result.exception(), result.item()) : null;
            announce(step, !result.diagnostics().isEmpty());
        }
        return ran;
    }

    private static void throwIfMisused(List<Diagnostic> diagnostics) {
        for (Diagnostic diagnostic : diagnostics) {
            if (diagnostic.code() == PRIVATE_ARRAY_TOO_LONG) {
                throw new IllegalStateException(diagnostic.toString());
            }
        }
    }

    private void runInJava(Step step) {
        checkFetched(step, job.bringHome());
        // There is no telling which arrays Java code will touch.
        try (ResidentArray.HostAccess access = new ResidentArray.HostAccess()) {
            checkFetched(step, access.outcome());
            attempts.add(step.attempt(true, List.of()));
            // Before the run, which may be what keeps the user waiting.
            announce(step, false);
            try (Trace trace = Trace.inJava(job.name(), step.description())) {
                fault = job.runInJava(step.place());
                trace.ran(job.items());
            }
        }
    }

    private void checkFetched(Step step, Outcome fetched) {
        if (fetched != null && fetched.status() == Outcome.Status.LOST) {
            attempts.add(step.attempt(false, fetched.diagnostics()));
            throw loss(job.name(), execution(), fetched.lostArrays());
        }
    }

    private void announce(Step step, boolean hasRemarks) {
        if (step.place() != Attempt.Place.GPU && step.place() != Attempt.Place.ACCELERATOR) {
            noteHiddenGpus();
        }
        if (hasRemarks || attempts.size() > 1 || !notes.isEmpty()) {
            Warnings.giveOnce(job, step, attempts, notes);
        }
        if (step.device() != null && step.device().isUnlisted()) {
            note(Warnings.mentionUnlistedDrivers(job));
        }
    }

    private void noteHiddenGpus() {
        if (route.wantsGpu) {
            note(Devices.hiddenGpus());
        }
    }

    private void note(List<Diagnostic> diagnostics) {
        if (diagnostics.isEmpty()) {
            return;
        }
        for (Diagnostic diagnostic : diagnostics) {
            if (!notes.contains(diagnostic)) {
                notes.add(diagnostic);
            }
        }
    }

    private KernliftException failure(String why) {
        noteHiddenGpus();
        List<String> arrays = List.copyOf(new LinkedHashSet<>(spoiled));
        String damage = arrays.isEmpty() ? "" : "; these arrays are partly overwritten: " + String.join(", ", arrays);
        return new KernliftException(job.name() + " " + why + damage, execution(), arrays);
    }
}
