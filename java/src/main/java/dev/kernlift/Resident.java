package dev.kernlift;

import dev.kernlift.internal.base.Garbage;
import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import dev.kernlift.internal.upcall.Reach;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Keeps arrays on the device from one launch to the next, for every kernel and lambda on any thread.
 *
 * <pre>{@code
 * try (var kept = Resident.of(a, b)) {
 *     Parallel.forEach(n, i -> b[i] = 2 * a[i]);
 *     Parallel.forEach(n, i -> a[i] += b[i]);
 * }
 * }</pre>
 *
 * <p>Until it is closed, Java code must {@link #fetch} an array before it reads or changes what a launch has written,
 * and {@link #send} it after changing it. Launches need neither, even those that fall back to Java. An array may belong
 * to several of these at once, and stays until the last is closed. One that is dropped unclosed ends once the
 * collector has found it. Buffers and memory segments count as arrays. Safe for any number of threads, but only its
 * owner may keep, fetch, send or close the memory of a confined arena.
 */
public final class Resident implements AutoCloseable {
    private final Leases leases = new Leases();
    private final Cleaner.Cleanable guard = Garbage.afterDrop(this, leases);
    /** Null once closed. */
    private Reach reach;
    /** The arrays within that reach, in one for each type. Null once closed. */
    private List<ResidentArray> all;

    /** Ends a block that was dropped. Nobody is there to catch an exception. */
    private static final class Leases implements Runnable {
        private final List<ResidentArray.Lease> all = new ArrayList<>();

        synchronized void add(ResidentArray.Lease lease) {
            all.add(lease);
        }

        synchronized List<Outcome> end(boolean isDropped) {
            List<Outcome> outcomes = new ArrayList<>();
            for (ResidentArray.Lease lease : all) {
                outcomes.add(isDropped ? lease.abandon() : lease.end());
            }
            return outcomes;
        }

        @Override
        public void run() {
            try {
                requireNoLoss(end(true));
            } catch (KernliftException e) {
                Logger.getLogger("dev.kernlift").logp(Level.WARNING, "Kernlift", null,
                        "A Resident was dropped without close(), and " + e.getMessage());
            }
        }
    }

    private Resident(Object[] roots) {
        reach = new Reach(roots);
        reach.requireOwnThread();
        all = partsOf(reach);
    }

    /**
     * Starts to keep the primitive arrays that are given, and those that the given objects reach now. Each is copied to
     * the device by the first launch that needs it. The other fields of objects still travel at each launch.
     */
    public static Resident of(Object... objects) {
        Object[] given = listOf(objects);
        Resident resident = new Resident(given);
        for (Object each : given) {
            if (ResidentArray.canKeep(each)) {
                ResidentArray array = new ResidentArray(each);
                array.keep(false);
                resident.leases.add(array.lease());
            }
        }
        resident.leases.add(ResidentArray.keepWithin(resident.reach));
        return resident;
    }

    /**
     * Brings home what launches have written to these arrays and to those that these objects reach, or with no argument
     * to all. They stay on the device too.
     *
     * @throws IllegalArgumentException for anything that what was given to {@link #of} did not reach
     * @throws KernliftException if the device has failed and taken results with it
     */
    public synchronized void fetch(Object... objects) {
        requireNoLoss(fetchAll(select(objects)));
    }

    /**
     * Says that Java has changed these arrays and those that these objects reach, or with no argument all. The next
     * launch that needs one copies it again, in place of any results that were not fetched.
     *
     * @throws IllegalArgumentException as {@link #fetch} does
     * @throws KernliftException if nothing is named, and an array has results that were not fetched
     */
    public synchronized void send(Object... objects) {
        List<ResidentArray> selected = select(objects);
        List<Diagnostic> dropped = new ArrayList<>();
        if (selected == all) {
            selected.forEach(array -> dropped.addAll(array.unfetched()));
        }
        if (!dropped.isEmpty()) {
            throw new KernliftException("send() with no argument would drop results, so nothing was sent",
                    new Execution(List.of(), dropped), List.of());
        }
        selected.forEach(ResidentArray::send);
    }

    /**
     * Drops the results that were not fetched from these arrays and those that these objects reach, or with no argument
     * from all. They keep what Java has, so scratch does not come home when the block is closed.
     *
     * @throws IllegalArgumentException as {@link #fetch} does
     */
    public synchronized void discard(Object... objects) {
        select(objects).forEach(ResidentArray::send);
    }

    /**
     * Brings every change home and frees the device's copies. Closing again does nothing.
     *
     * @throws KernliftException once all that can be is home: if the device has failed and taken results with it, or if
     *     Java has changed an array that launches use without sending it first
     */
    @Override
    public synchronized void close() {
        if (reach != null) {
            reach.requireOwnThread();
        }
        List<ResidentArray> arrays = all == null ? List.of() : all;
        all = null;
        reach = null;
        try {
            List<Outcome> fetched = fetchAll(arrays);
            // Another thread may have launched since.
            List<Outcome> released = leases.end(false);
            requireNoLoss(fetched);
            requireNoLoss(released);
        } finally {
            guard.clean();
        }
    }

    private List<ResidentArray> select(Object[] objects) {
        if (all == null) {
            throw new IllegalStateException("this Resident is closed, and its arrays are at home");
        }
        Object[] given = listOf(objects);
        for (Object each : given) {
            if (!reach.has(each)) {
                throw new IllegalArgumentException("this " + each.getClass().getTypeName()
                        + " was not given to Resident.of, and nothing that was given reached it");
            }
        }
        Reach selected = given.length == 0 ? reach : new Reach(given);
        selected.requireOwnThread();
        return given.length == 0 ? all : partsOf(selected);
    }

    private static List<ResidentArray> partsOf(Reach reach) {
        List<ResidentArray> parts = new ArrayList<>();
        for (List<Object> arrays : reach.arrays()) {
            parts.add(new ResidentArray(arrays.toArray()));
        }
        return parts;
    }

    /** A {@code float[][]} or a {@code Layer[]} that is given alone arrives as the list itself. */
    private static Object[] listOf(Object[] objects) {
        Objects.requireNonNull(objects, "an array is null");
        Object[] given = objects.getClass() != Object[].class ? new Object[] {objects} : objects.clone();
        for (Object each : given) {
            Objects.requireNonNull(each, "an array is null");
        }
        return given;
    }

    private static List<Outcome> fetchAll(List<ResidentArray> arrays) {
        List<Outcome> outcomes = new ArrayList<>();
        for (ResidentArray array : arrays) {
            outcomes.add(array.fetch());
        }
        return outcomes;
    }

    private static void requireNoLoss(List<Outcome> outcomes) {
        List<String> lost = new ArrayList<>();
        List<Diagnostic> reasons = new ArrayList<>();
        for (Outcome outcome : outcomes) {
            lost.addAll(outcome.lostArrays());
            reasons.addAll(outcome.diagnostics());
        }
        if (!lost.isEmpty()) {
            throw Chain.loss("resident arrays", new Execution(List.of(), reasons), lost);
        }
        if (!reasons.isEmpty()) {
            throw new KernliftException("Java and the device disagree on resident arrays",
                    new Execution(List.of(), reasons), List.of());
        }
    }
}
