package dev.kernlift.internal.interpreter;

import java.util.Arrays;

/** The values that one instruction gave its lambda and the rest of its call. It holds nothing else of the frames. */
public final class LaunchArguments {
    private final long[] bits;
    private final Object[] references;

    /** Needs: the savepoint has a {@link Savepoint#lambdaSite}. */
    public LaunchArguments(Savepoint start) {
        bits = Arrays.copyOfRange(start.frame.bits, start.arguments, start.frame.top);
        references = Arrays.copyOfRange(start.frame.references, start.arguments, start.frame.top);
    }

    /** Needs: a savepoint at the same instruction. */
    public boolean areThoseOf(Savepoint start) {
        return start.hasArguments(bits, references, 0);
    }
}
