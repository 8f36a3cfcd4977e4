package dev.kernlift;

import dev.kernlift.internal.base.Garbage;
import dev.kernlift.internal.chain.Chain;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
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
 * collector has found it. Safe for any number of threads.
 */
public final class Resident implements AutoCloseable {
    private final Leases leases = new Leases();
    private final Cleaner.Cleanable guard = Garbage.afterDrop(this, leases);
    /** Each once, in the order given. Null once closed. */
    private List<ResidentArray> kept = new ArrayList<>();
    private final Map<Object, ResidentArray> byArray = new IdentityHashMap<>();

    /** Ends a block that was dropped. Nobody is there to catch an exception. */
    private static final class Leases implements Runnable {
        private final List<ResidentArray.Lease> all = new ArrayList<>();

        synchronized void add(ResidentArray.Lease lease) {
            all.add(lease);
        }

        @Override
        public synchronized void run() {
            List<Outcome> outcomes = new ArrayList<>();
            for (ResidentArray.Lease lease : all) {
                outcomes.add(lease.end());
            }
            try {
                requireNoLoss(outcomes);
            } catch (KernliftException e) {
                Logger.getLogger("dev.kernlift").logp(Level.WARNING, "Kernlift", null,
                        "A Resident was dropped without close(), and " + e.getMessage());
            }
        }
    }

    private Resident() {
    }

    /**
     * Starts to keep the arrays. Each is copied to the device by the first launch that needs it.
     *
     * @param arrays of primitive types, of any rank
     * @throws IllegalArgumentException for anything else
     */
    public static Resident of(Object... arrays) {
        Object[] given = listOf(arrays);
        for (Object array : given) {
            if (!ResidentArray.canKeep(array)) {
                throw new IllegalArgumentException("only arrays of primitive types can be resident, not a "
                        + array.getClass().getTypeName());
            }
        }
        Resident resident = new Resident();
        for (Object array : given) {
            resident.add(array);
        }
        return resident;
    }

    /**
     * Brings home what launches have written to these arrays, or with no argument to all. They stay on the device too.
     *
     * @throws IllegalArgumentException for an array that was not given to {@link #of}
     * @throws KernliftException if the device has failed and taken results with it
     */
    public synchronized void fetch(Object... arrays) {
        bringHome(select(arrays), ResidentArray::fetch);
    }

    /**
     * Says that Java has changed these arrays, or with no argument all. The next launch that needs one copies it again,
     * in place of any results that were not fetched.
     *
     * @throws IllegalArgumentException for an array that was not given to {@link #of}
     * @throws KernliftException if no array is named, and one has results that were not fetched
     */
    public synchronized void send(Object... arrays) {
        List<ResidentArray> selected = select(arrays);
        List<Diagnostic> dropped = new ArrayList<>();
        if (selected == kept) {
            selected.forEach(array -> dropped.addAll(array.unfetched()));
        }
        if (!dropped.isEmpty()) {
            throw new KernliftException("send() with no argument would drop results, so nothing was sent",
                    new Execution(List.of(), dropped), List.of());
        }
        selected.forEach(ResidentArray::send);
    }

    /**
     * Brings every change home and frees the device's copies. Closing again does nothing.
     *
     * @throws KernliftException once all that can be is home: if the device has failed and taken results with it, or if
     *     Java has changed an array that launches use without sending it
     */
    @Override
    public synchronized void close() {
        List<ResidentArray> all = kept == null ? List.of() : kept;
        kept = null;
        byArray.clear();
        try {
            bringHome(all, ResidentArray::close);
        } finally {
            guard.clean();
        }
    }

    private synchronized void add(Object array) {
        if (!byArray.containsKey(array)) {
            ResidentArray added = new ResidentArray(array);
            added.keep(false);
            leases.add(added.lease());
            byArray.put(array, added);
            kept.add(added);
        }
    }

    private List<ResidentArray> select(Object[] arrays) {
        if (kept == null) {
            throw new IllegalStateException("this Resident is closed, and its arrays are at home");
        }
        Object[] given = listOf(arrays);
        List<ResidentArray> selected = new ArrayList<>();
        for (Object array : given) {
            if (!byArray.containsKey(array)) {
                throw new IllegalArgumentException(
                        "this " + array.getClass().getTypeName() + " was not given to Resident.of");
            }
            selected.add(byArray.get(array));
        }
        return given.length == 0 ? kept : selected;
    }

    /** A {@code float[][]} given alone arrives as the list itself. */
    private static Object[] listOf(Object[] arrays) {
        Objects.requireNonNull(arrays, "an array is null");
        Object[] given = ResidentArray.canKeep(arrays) ? new Object[] {arrays} : arrays.clone();
        for (Object array : given) {
            Objects.requireNonNull(array, "an array is null");
        }
        return given;
    }

    private static void bringHome(List<ResidentArray> arrays, Function<ResidentArray, Outcome> how) {
        List<Outcome> outcomes = new ArrayList<>();
        for (ResidentArray array : arrays) {
            outcomes.add(how.apply(array));
        }
        requireNoLoss(outcomes);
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
            throw new KernliftException("Java changed resident arrays and did not send them",
                    new Execution(List.of(), reasons), List.of());
        }
    }
}
