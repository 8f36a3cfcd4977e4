package dev.kernlift.internal.parallel;

import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * The scratch arrays of a {@link Pipeline}, or of all those that a batch has queued. On a device they are never copied
 * in, and come home only if Java has to go on from them. For one thread.
 */
public final class Workspace implements AutoCloseable {
    private static final int MOST_IDLE = 16;
    /** Clearing a new array takes longer than a GPU's whole sort. A collection may take these. It is its own lock. */
    private static final Deque<WeakReference<Object>> IDLE = new ArrayDeque<>();

    private final Map<List<Object>, Object> byRole = new HashMap<>();
    /** Also those that have been outgrown, which queued launches may still use. */
    private final List<Object> arrays = new ArrayList<>();
    /** For the first so many of those. */
    private final List<ResidentArray> kept = new ArrayList<>();

    /** An array of at least this length, with any contents at first. The same request gives the same array again. */
    public <A> A take(String role, Class<A> type, int length) {
        List<Object> key = List.of(role, type);
        Object array = byRole.get(key);
        if (array == null || Array.getLength(array) < length) {
            // Growing by half bounds what the outgrown ones take.
            long grown = array == null ? 0 : Array.getLength(array) * 3L / 2;
            array = obtain(type, grown > Integer.MAX_VALUE / 2 ? length : Math.max(length, (int) grown));
            byRole.put(key, array);
            arrays.add(array);
        }
        return type.cast(array);
    }

    /** Frees the device's copies, and gives the arrays up. It can be used again. */
    @Override
    public void close() {
        release();
        synchronized (IDLE) {
            arrays.forEach(array -> IDLE.addFirst(new WeakReference<>(array)));
            while (IDLE.size() > MOST_IDLE) {
                IDLE.removeLast();
            }
        }
        arrays.clear();
        byRole.clear();
    }

    /** Call it before a launch on a device. */
    void keep() {
        while (kept.size() < arrays.size()) {
            ResidentArray array = new ResidentArray(arrays.get(kept.size()));
            kept.add(array);
            array.keep(true);
        }
    }

    /** Brings the results home. Gives a loss, or null. */
    Outcome fetch() {
        for (ResidentArray array : kept) {
            Outcome outcome = array.fetch();
            if (outcome.status() == Outcome.Status.LOST) {
                return outcome;
            }
        }
        return null;
    }

    /** Frees the device's copies, with their results. */
    void release() {
        kept.forEach(array -> array.lease().end());
        kept.clear();
    }

    private static Object obtain(Class<?> type, int length) {
        synchronized (IDLE) {
            for (Iterator<WeakReference<Object>> each = IDLE.iterator(); each.hasNext();) {
                Object array = each.next().get();
                if (type.isInstance(array) && Array.getLength(array) >= length
                        && Array.getLength(array) / 2 <= length) {
                    each.remove();
                    return array;
                }
            }
        }
        return Array.newInstance(type.getComponentType(), length);
    }
}
