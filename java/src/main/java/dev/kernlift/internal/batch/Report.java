package dev.kernlift.internal.batch;

import dev.kernlift.internal.chain.Deferred;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** What {@code Kernlift.explain} says of a batch: each thing that a line did, and how often. */
final class Report {
    private final int start;
    // These are null if no explanation is wanted.
    private final StringBuilder text;
    private final Map<String, Long> events;
    private final Map<Object, String> plans;

    Report(StringBuilder text) {
        this.text = text;
        start = text == null ? 0 : text.length();
        events = text == null ? null : new LinkedHashMap<>();
        plans = text == null ? null : new LinkedHashMap<>();
    }

    boolean isWanted() {
        return text != null;
    }

    /** The place is null at the batch's end. */
    void note(Supplier<String> place, String event) {
        if (isWanted()) {
            events.merge((place.get() == null ? "At its end" : place.get()) + ": " + event, 1L, Long::sum);
        }
    }

    void notePlanOf(Deferred launch) {
        if (isWanted()) {
            plans.computeIfAbsent(launch.code(), code -> launch.explain());
        }
    }

    /** Puts it before whatever the batch's plain launches have said of themselves. */
    void finish(String place) {
        StringBuilder own = new StringBuilder("Plan for the batch at ").append(place).append(":\n\n");
        events.forEach((event, count) -> own.append("  ").append(event)
                .append(count == 1 ? "" : " (" + count + " times)").append(".\n"));
        own.append(events.isEmpty() ? "  It made no launch.\n\n" : "\n");
        plans.values().forEach(own::append);
        text.insert(start, own);
    }
}
