package dev.kernlift.internal.parallel;

import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.launch.Outcome;

/** One launch that does the work of several of a batch. */
public final class Fused {
    private static final BatchQueue.Role WITH_BARRIERS = new BatchQueue.Role(BatchQueue.Proof.NO_FAULT, null, null);

    /** How many launches it stands for. */
    public final int count;
    /** Such as {@code as one element-wise chain}. */
    public final String manner;
    /** The different ones among them. */
    private final LoopLaunch[] members;
    private final Fusion.Verdict verdict;
    private final Object kernel;
    /** Null if the kernel is a {@link Loop}. */
    private final Launch launch;

    Fused(int count, String manner, LoopLaunch[] members, Fusion.Verdict verdict, Object kernel, Launch launch) {
        this.count = count;
        this.manner = manner;
        this.members = members;
        this.verdict = verdict;
        this.kernel = kernel;
        this.launch = launch;
    }

    /** Queues it and keeps the members' records, unless it is not provably the same with these very arguments. */
    public boolean enqueue(BatchQueue queue, int ticket) {
        Outcome outcome = launch != null ? queue.enqueue(kernel, verdict.programs, launch, ticket, WITH_BARRIERS)
                : members[members.length - 1].enqueueChain(queue, ticket, (Loop) kernel, verdict.programs);
        if (outcome == null || outcome.status() != Outcome.Status.DONE) {
            verdict.noteRefusal();
            return false;
        }
        for (LoopLaunch member : members) {
            member.conclude(outcome);
        }
        return true;
    }
}
