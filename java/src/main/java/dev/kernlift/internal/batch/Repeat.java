package dev.kernlift.internal.batch;

import dev.kernlift.internal.interpreter.LambdaSite;
import dev.kernlift.internal.interpreter.Savepoint;
import dev.kernlift.internal.parallel.LoopLaunch;
import java.lang.ref.WeakReference;

/**
 * The first loop that an instruction has launched in a batch. Whenever the instruction has the same arguments again, in
 * any batch, that launch serves once more. It is held weakly, so it keeps nothing of the program's alive.
 */
final class Repeat {
    private final Transaction transaction;
    private final Savepoint start;
    private final LoopLaunch launch;

    private Repeat(Transaction transaction, Savepoint start, LoopLaunch launch) {
        this.transaction = transaction;
        this.start = start;
        this.launch = launch;
    }

    /** A launch that does what the one at this savepoint would, or null. */
    static LoopLaunch find(Savepoint start) {
        Repeat known = of(start.lambdaSite());
        return known != null && known.start.hasArgumentsOf(start) && known.launch.isCurrent() ? known.launch : null;
    }

    /** Notes a launch, unless its instruction has had one in this transaction. */
    static void note(Transaction transaction, Savepoint start, LoopLaunch launch) {
        LambdaSite site = start.lambdaSite();
        Repeat known = of(site);
        // A promise's value is on the device only for a while.
        if (site != null && (known == null || known.transaction != transaction) && launch.isRepeatable()
                && !start.hasPromisedArguments()) {
            site.recent = new WeakReference<>(new Repeat(transaction, start, launch));
        }
    }

    private static Repeat of(LambdaSite site) {
        WeakReference<?> recent = site == null ? null : site.recent;
        return recent == null ? null : (Repeat) recent.get();
    }
}
