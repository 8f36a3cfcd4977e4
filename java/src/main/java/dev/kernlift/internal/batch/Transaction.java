package dev.kernlift.internal.batch;

import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.internal.base.Cancellation;
import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.chain.Claim;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.interpreter.Interpreter;
import dev.kernlift.internal.interpreter.Savepoint;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.parallel.Fused;
import dev.kernlift.internal.parallel.Fusion;
import dev.kernlift.internal.parallel.LoopLaunch;
import dev.kernlift.internal.parallel.Partials;
import dev.kernlift.internal.parallel.Workspace;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/**
 * The launches of a batch whose results have not come home. A launch is first <em>pending</em>, so that it can be fused
 * with those that follow, and then <em>queued</em> on the device. Meanwhile the interpreter runs ahead. It is taken
 * back to a launch that throws or cannot be queued, and after a failure of the device to the first one.
 */
final class Transaction implements AutoCloseable {
    private static final int MOST_PENDING = 256;
    /** The queue waits before it has this many launches, so no earlier one can still throw. */
    private static final int MOST_UNCHECKED = 2048;
    private static final String COMMITS = "waits for the device and brings the results home";

    /** It stands for this transaction, and keeps nothing of it alive. */
    final Object identity = new Object();
    final Scratch scratch = new Scratch();
    final Partials partials = new Partials(scratch::add);
    final Workspace workspace = new Workspace();
    private final Interpreter interpreter;
    private final Report report;
    private final Cancellation cancellation = Cancellation.current();
    private final Payoff payoff = new Payoff();
    // The pending launches, and where each starts.
    private Deferred[] pending = new Deferred[Fusion.MOST_MEMBERS];
    private Savepoint[] starts = new Savepoint[Fusion.MOST_MEMBERS];
    private int pendingCount;
    /** The last of the queued launches that may yet throw, or null. */
    private Queued unchecked;
    /**
     * The instructions whose launches have been refused, or null. Theirs are queued at once, so that little is taken
     * back.
     */
    private Set<Object> doubtful;
    private BatchQueue queue;
    private Claim claim;
    /** Of the first launch since the last commit, or null. */
    private Savepoint first;
    /** Of the first launch that has not been queued, or null. */
    private Savepoint unqueued;
    /** Of the launch that is being added, whose arguments may be in no frame. */
    private Savepoint adding;
    /** Whether there has been a launch since the last release. */
    private boolean isOpen;
    private boolean hasFailed;
    private int tickets;
    private long changes;

    private static final class Queued {
        private final int ticket;
        private final Deferred launch;
        private final Savepoint start;
        private Queued earlier;

        Queued(int ticket, Deferred launch, Savepoint start, Queued earlier) {
            this.earlier = earlier;
            this.ticket = ticket;
            this.launch = launch;
            this.start = start;
        }

        /** This one or an earlier one, or null. */
        Queued find(int wanted) {
            Queued each = this;
            while (each != null && each.ticket != wanted) {
                each = each.earlier;
            }
            return each;
        }
    }

    Transaction(Interpreter interpreter, Report report) {
        this.interpreter = interpreter;
        this.report = report;
    }

    /**
     * Whether the next launch may be put off. After a failure, the rest of the batch makes plain launches, which fall
     * back as any do.
     */
    boolean mayDefer() {
        return !hasFailed && !isAwaited() && payoff.mayDefer();
    }

    /** Says that a plain launch has been made in the place of one that could have been put off. */
    void notePlainLaunch() {
        payoff.notePlainLaunch();
    }

    /** For serial code that has run for a while: lets the device work, and finds a fault that would end that code. */
    void catchUp(boolean waits) {
        submit();
        if (waits && hasResults() && queue.mayHaveFault()) {
            await("runs long while a launch may have thrown");
        }
    }

    /** Whether the device may have copies of arrays. */
    boolean isOpen() {
        return isOpen;
    }

    /** Whether it may have results. */
    boolean hasResults() {
        return first != null;
    }

    /** Changes whenever the device may have come to hold other arrays, or to have lost any. */
    long changes() {
        return changes;
    }

    long bytesOnDevice() {
        return isOpen ? queue.bytes() : 0;
    }

    Claim claim() {
        claim = claim == null ? new Claim() : claim;
        return claim;
    }

    /** Whether another thread waits for a release. */
    boolean isAwaited() {
        return claim != null && claim.isWanted() || isOpen && cancellation != null && cancellation.isCancelled();
    }

    /** Needs: a launch that has a device. */
    void add(Deferred launch, Savepoint start) {
        adding = start;
        try {
            if (queue != null && queue.device() != launch.device()) {
                flush("launches on another device");
                queue.close();
                queue = null;
            }
            Deferred last = pendingCount == 0 ? null : pending[pendingCount - 1];
            if (last != null && !last.mayJoin(launch)) {
                if (last.absorb(launch)) {
                    return;
                }
                submit();
                if (scratch.cells.needsRecycling()) {
                    scratch.cells.recycle(this::forEachRoot);
                }
            }
            if (!isOpen || queue == null) {
                open(launch);
            }
            first = first == null ? start : first;
            unqueued = unqueued == null ? start : unqueued;
            payoff.noteDeferred();
            if (pendingCount == pending.length) {
                starts = Arrays.copyOf(starts, MOST_PENDING);
                pending = Arrays.copyOf(pending, MOST_PENDING);
            }
            pending[pendingCount] = launch;
            starts[pendingCount++] = start;
            int most = launch.items() <= Fusion.SMALL ? MOST_PENDING : Fusion.MOST_MEMBERS;
            if (pendingCount >= most || doubtful != null && doubtful.contains(start.instruction())) {
                submit();
            }
        } finally {
            adding = null;
        }
    }

    /** A loop of the user's that has lately been added with these very arguments, and can be added again; or null. */
    Deferred pendingLike(Savepoint start) {
        for (int index = pendingCount - 1; index >= 0 && index >= pendingCount - Fusion.MOST_MEMBERS; index--) {
            if (starts[index].hasArgumentsOf(start)) {
                Deferred launch = pending[index];
                return launch instanceof LoopLaunch && ((LoopLaunch) launch).isRepeatable() ? launch : null;
            }
        }
        return null;
    }

    /** Gives the savepoints that it may go back to. Needs: no launch is being added or queued. */
    void forEachSavepoint(Consumer<Savepoint> use) {
        if (first != null) {
            use.accept(first);
        }
        if (unqueued != null) {
            use.accept(unqueued);
        }
        for (int index = 0; index < pendingCount; index++) {
            use.accept(starts[index]);
        }
        for (Queued each = unchecked; each != null; each = each.earlier) {
            use.accept(each.start);
        }
    }

    /** Queues the pending launches. */
    void submit() {
        if (pendingCount == 0) {
            return;
        }
        changes++;
        int next = 0;
        try {
            while (next < pendingCount) {
                next += enqueue(next);
                unqueued = next < pendingCount ? starts[next] : null;
            }
        } catch (BatchQueue.Interruption interruption) {
            throw recover(interruption);
        } catch (CancellationException cancelled) {
            stopAt(starts[next]);
            throw cancelled;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError trouble) {
            // There is no telling how far the launch came. A plain one throws the same from the right place.
            hasFailed = true;
            throw recover(queue.abandon(List.of(new Diagnostic(Codes.BATCH_ABANDONED, Diagnostic.Stage.LAUNCH,
                    "queueing a launch threw " + trouble, "If this is not a lack of memory, please report it."))));
        } finally {
            dropPending();
        }
    }

    /** Submits, and then does something with the queue that may wait. Needs: it is open. */
    void withQueue(Consumer<BatchQueue> action) {
        submit();
        try {
            action.accept(queue);
        } catch (BatchQueue.Interruption interruption) {
            throw recover(interruption);
        }
    }

    BatchQueue.Whereabouts locate(Object array, int index) {
        submit();
        return isOpen ? queue.locate(array, index) : BatchQueue.Whereabouts.ABSENT;
    }

    void await(String reason) {
        if (hasResults()) {
            withQueue(BatchQueue::await);
            unchecked = null;
            note("waits for the device, since it " + reason);
        }
    }

    /** Frees the scratch arrays that are dead. {@code kept} is not, and may be null. */
    void sweep(Object kept) {
        submit();
        if (isOpen && (scratch.isHeavy() || queue.mayHaveFault())) {
            await("makes many scratch arrays");
        }
        changes++;
        scratch.sweep(use -> {
            use.accept(kept);
            forEachRoot(use);
        }, isOpen ? queue::drop : array -> { });
    }

    /** Brings the results home. The copies stay on the device. The reason is null at the batch's end. */
    void commit(String reason) {
        if (!hasResults()) {
            return;
        }
        withQueue(BatchQueue::await);
        if (!scratch.isUnused()) {
            sweep(null);
        }
        scratch.cells.forget();
        changes++;
        partials.dropFrom(queue);
        withQueue(BatchQueue::commit);
        workspace.close();
        unchecked = null;
        first = null;
        note(reason == null ? COMMITS : COMMITS + ", since it " + reason);
    }

    /** Commits and frees the copies, since Java or another thread may change any array. */
    void release(String reason) {
        flush(reason);
        scratch.clear();
        endClaim();
    }

    /** Commits and frees the copies, where nothing else is about to run. */
    void flush(String reason) {
        boolean hadResults = hasResults();
        commit(reason);
        if (isOpen) {
            queue.release();
            payoff.noteRelease(queue.device());
            if (!hadResults && reason != null) {
                note("has the arrays copied to the device again, since it " + reason);
            }
            shut();
        }
    }

    void note(String event) {
        if (report.isWanted()) {
            report.note(interpreter::place, event);
        }
    }

    /**
     * Ends the batch. If an error in Kernlift itself, such as a full heap, has kept it from committing, the arrays and
     * fields are left as they were at some launch, as if that had thrown the error.
     */
    @Override
    public void close() {
        try {
            Savepoint end = first == null ? null : commitIfPossible();
            if (end != null) {
                interpreter.takeBackStoresSince(end);
            }
        } finally {
            discard();
        }
    }

    /** Gives the launch up to which the results are now at home, or null for all. */
    private Savepoint commitIfPossible() {
        try {
            if (!hasFailed) {
                queue.commit();
                return unqueued;
            }
        } catch (BatchQueue.Interruption | OutOfMemoryError failed) {
            queue.abandon(List.of());
        }
        return first;
    }

    private void discard() {
        if (queue != null) {
            queue.close();
            queue = null;
        }
        workspace.close();
        first = null;
        unqueued = null;
        dropPending();
        unchecked = null;
        shut();
        endClaim();
    }

    private void forEachRoot(Consumer<Object> use) {
        interpreter.forEachReference(use);
        if (adding != null) {
            adding.forEachReference(use);
        }
    }

    private void dropPending() {
        while (pendingCount > 0) {
            pending[--pendingCount] = null;
            starts[pendingCount] = null;
        }
    }

    private void open(Deferred launch) {
        if (!isOpen && cancellation != null) {
            cancellation.begin();
        }
        isOpen = true;
        queue = queue == null ? new BatchQueue(launch.device()) : queue;
    }

    private void shut() {
        if (isOpen && cancellation != null) {
            cancellation.end();
        }
        isOpen = false;
        changes++;
    }

    private void endClaim() {
        if (claim != null) {
            claim.end();
            claim = null;
        }
    }

    /** Queues a pending launch, with any that it can be fused with, and gives their number. */
    private int enqueue(int position) {
        if (cancellation != null) {
            cancellation.check();
        }
        Deferred launch = pending[position];
        Savepoint start = starts[position];
        int ticket = ++tickets;
        unchecked = new Queued(ticket, launch, start, unchecked);
        Fused fused = Fusion.find(pending, position, pendingCount);
        boolean isFused = fused != null && fused.enqueue(queue, ticket);
        if (!isFused) {
            Outcome outcome = launch.enqueue(queue, ticket);
            if (outcome.status() != Outcome.Status.DONE) {
                throw refuse(position, "runs as it would outside a batch: " + describe(outcome.diagnostics().get(0)));
            }
            launch.conclude(outcome);
        }
        if (!queue.mayHaveFault()) {
            unchecked = null;
        } else if (ticket % MOST_UNCHECKED == 0) {
            // Trimming takes a walk along the list, so it is done once for so many launches.
            Queued oldest = unchecked.find(ticket - MOST_UNCHECKED);
            if (oldest != null) {
                oldest.earlier = null;
            }
        }
        int count = isFused ? fused.count : 1;
        for (int index = position; report.isWanted() && index < position + count; index++) {
            report.notePlanOf(pending[index]);
            report.note(starts[index]::place, !isFused ? "queues a launch"
                    : "queues a launch that is fused with those from " + start.place() + " on, " + fused.manner);
        }
        return count;
    }

    private static String describe(Diagnostic reason) {
        String remedy = reason.remedy().endsWith(".") ? reason.remedy().substring(0, reason.remedy().length() - 1) : "";
        return "KL" + reason.code() + " " + reason.cause() + (remedy.isEmpty() ? "" : ". " + remedy);
    }

    private Error refuse(int position, String reason) {
        doubtful = doubtful == null ? new HashSet<>() : doubtful;
        doubtful.add(starts[position].instruction());
        Error restart = interpreter.redoInJvm(starts[position], reason);
        unqueued = null;
        return restart;
    }

    /** Goes back to a launch that is about to throw, with all that came before it at home. */
    private void stopAt(Savepoint start) {
        dropPending();
        adding = null;
        unqueued = start;
        interpreter.returnTo(start);
        unqueued = null;
        // The copies may have what Java stored after the launch, and has now taken back.
        release("throws");
    }

    /** Throws what the program is to see, or gives what makes it start again. */
    private Error recover(BatchQueue.Interruption interruption) {
        Outcome outcome = interruption.outcome;
        if (outcome.status() == Outcome.Status.THREW) {
            Queued thrower = unchecked.find(interruption.ticket);
            stopAt(thrower.start);
            thrower.launch.conclude(outcome);
            throw new AssertionError("the launch did not throw");
        }
        hasFailed = true;
        Savepoint start = first;
        interpreter.takeBackStoresSince(start);
        String device = queue.device().description();
        discard();
        scratch.clear();
        if (outcome.status() == Outcome.Status.LOST) {
            interpreter.returnTo(start);
            throw Chain.loss("a batch", new Execution(List.of(), outcome.diagnostics()), outcome.lostArrays());
        }
        Warnings.give("A batch starts again from " + start.place() + ", one launch at a time, since " + device
                + " failed:", outcome.diagnostics());
        note("starts again, since the device failed");
        return interpreter.redoInJvm(start, "follows a failure of the device");
    }
}
