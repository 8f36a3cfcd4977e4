package dev.kernlift.internal.batch;

import dev.kernlift.internal.interpreter.LambdaSite;
import dev.kernlift.internal.interpreter.LaunchArguments;
import dev.kernlift.internal.interpreter.Savepoint;
import dev.kernlift.internal.parallel.LoopLaunch;
import java.lang.ref.WeakReference;

/**
 * The first loop that an instruction has launched in a batch. Whenever the instruction has the same arguments again, in
 * any batch, that launch serves once more. It is held weakly. A concurrent collector spares it for as long as it is
 * being used, so it holds only what those arguments reach.
 */
final class Repeat {
    private final Object batch;
    private final LaunchArguments arguments;
    private final LoopLaunch launch;

    private Repeat(Object batch, LaunchArguments arguments, LoopLaunch launch) {
        this.batch = batch;
        this.arguments = arguments;
        this.launch = launch;
    }

    /** A launch that does what the one at this savepoint would, or null. */
    static LoopLaunch find(Savepoint start) {
        Repeat known = of(start.lambdaSite());
        if (known == null || !known.arguments.areThoseOf(start) || !known.launch.isCurrent()) {
            return null;
        }
        known.launch.countRepeat();
        return known.launch;
    }

    /** Notes a launch, unless its instruction has had one in this transaction. */
    static void note(Transaction transaction, Savepoint start, LoopLaunch launch) {
        LambdaSite site = start.lambdaSite();
        Repeat known = of(site);
        // A promise's value is on the device only for a while.
        if (site != null && (known == null || known.batch != transaction.identity) && launch.isRepeatable()
                && !start.hasPromisedArguments()) {
            site.recent = new WeakReference<>(new Repeat(transaction.identity, new LaunchArguments(start), launch));
        }
    }

    private static Repeat of(LambdaSite site) {
        WeakReference<?> recent = site == null ? null : site.recent;
        return recent == null ? null : (Repeat) recent.get();
    }
}
