package dev.kernlift.internal.parallel;

/**
 * A call of {@code Parallel} that takes several launches, its {@link Stage}s. Only the first may call a function of the
 * user's for each index, and only the last stores to the user's arrays. The others hand their results on through a
 * {@link Workspace}.
 *
 * @param <R> the call's result
 */
public abstract class Pipeline<R> {
    /** The indices or elements. With none, nothing runs. */
    protected final int size;

    protected Pipeline(int size) {
        this.size = Loop.checkSize(size);
    }

    /** Runs it, and throws what the user's code throws. */
    public final R execute() {
        if (Loop.isOnDevice()) {
            return runWithinOneItem();
        }
        if (size == 0) {
            Call.skip();
        } else {
            try (Workspace workspace = new Workspace()) {
                new PipelineCall(this, workspace).execute();
            }
        }
        return result();
    }

    /** The stage of this number, or null after the last. It is asked for once those before it have run. */
    protected abstract Stage stage(int number, Workspace workspace);

    /** The call's result, once all stages have run. */
    protected abstract R result();

    /** Gives the same with plain loops, for a call that a work item makes on a device. */
    protected abstract R runWithinOneItem();

    /** The user's function, or else an object whose class stands for the element type. */
    protected abstract Object body();

    /** The user's function that combines values, or null. */
    protected Object operator() {
        return null;
    }

    /** What messages call it if it has no function of the user's, and so can start again from its arrays; or null. */
    protected String builtInName() {
        return null;
    }

    /** For one that has a {@link #builtInName}, whether an array that it changes is resident. */
    protected boolean changesResident() {
        return false;
    }

    protected static <T> T checkFunction(T function) {
        return Loop.checkFunction(function);
    }
}
