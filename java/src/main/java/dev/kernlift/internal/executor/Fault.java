package dev.kernlift.internal.executor;

/** An exception that the user's code threw. */
public final class Fault {
    private final Throwable exception;
    private final int[] item;

    /** Keeps the work item's three global ids, or null if the code was not run item by item. */
    public Fault(Throwable exception, int[] item) {
        this.exception = exception;
        this.item = item;
    }

    static Fault of(Throwable exception, WorkItem item) {
        return new Fault(exception, new int[] {item.globalId(0), item.globalId(1), item.globalId(2)});
    }

    public Throwable exception() {
        return exception;
    }

    /** The work item's three global ids. Needs: code that was run item by item. */
    public int[] item() {
        return item.clone();
    }

    /** Who threw: {@code work item 7}, {@code work item (7, 2)} or {@code the alternative algorithm}. */
    public String culprit(int dimensions) {
        if (item == null) {
            return "the alternative algorithm";
        }
        StringBuilder ids = new StringBuilder().append(item[0]);
        for (int dimension = 1; dimension < dimensions; dimension++) {
            ids.append(", ").append(item[dimension]);
        }
        return "work item " + (dimensions == 1 ? ids : "(" + ids + ")");
    }
}
