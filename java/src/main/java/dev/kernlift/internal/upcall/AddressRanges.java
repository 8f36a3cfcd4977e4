package dev.kernlift.internal.upcall;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The native memory behind some views. Immutable. */
final class AddressRanges {
    /** In the order of their addresses. */
    private final List<Range> ranges = new ArrayList<>();

    private static final class Range {
        private final Object view;
        private final long begin;
        private final long end;

        Range(Object view, long[] extent) {
            this.view = view;
            this.begin = extent[0];
            this.end = extent[1];
        }
    }

    AddressRanges(List<Object> views) {
        for (Object view : views) {
            long[] extent = Views.extentOf(view);
            if (extent != null) {
                ranges.add(new Range(view, extent));
            }
        }
        ranges.sort(Comparator.comparingLong(range -> range.begin));
    }

    /**
     * Whether the views have all of some ranges, each given by its two ends, in ascending order. A view whose arena has
     * been closed has none, since its addresses may have been given out again.
     */
    boolean cover(long[] ends) {
        int next = 0;
        long covered = 0;
        for (int index = 0; index < ends.length; index += 2) {
            covered = Math.max(covered, ends[index]);
            while (covered < ends[index + 1]) {
                if (next == ranges.size() || ranges.get(next).begin > covered) {
                    return false;
                }
                Range range = ranges.get(next++);
                if (range.end > covered && Views.extentOf(range.view) != null) {
                    covered = range.end;
                }
            }
        }
        return true;
    }
}
