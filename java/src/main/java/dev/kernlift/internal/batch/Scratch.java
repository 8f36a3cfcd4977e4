package dev.kernlift.internal.batch;

import java.lang.reflect.Array;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The arrays that a batch has made, and to which only its frames refer. Once no frame does, their results need not
 * come home. It also counts what the batch keeps alive that plain code would not.
 */
final class Scratch {
    private static final int FEWEST_TO_SWEEP = 64;
    private static final long OBJECT_BYTES = 48;
    /** The least that a device's copy of an array takes. */
    private static final long PAGE_BYTES = 4096;
    /** So many bytes of dead arrays may wait for a sweep, and as many again for a release. */
    private static final long MOST_BYTES = Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 16);

    final Cells cells = new Cells();
    /** Null while there are none. */
    private Set<Object> arrays;
    private int countToSweep = FEWEST_TO_SWEEP;
    private long bytesSinceSweep;
    private long escapedBytes;

    /** Takes any new object. Only a primitive array can be scratch. */
    void add(Object made) {
        if (made.getClass().isArray() && !(made instanceof Object[])) {
            arrays = arrays == null ? newSet() : arrays;
            bytesSinceSweep += arrays.add(made) ? bytesOf(made) : 0;
        } else {
            escapedBytes += bytesOf(made);
        }
    }

    void noteEscape(Object object) {
        if (object != null && arrays != null && arrays.remove(object)) {
            escapedBytes += bytesOf(object);
        }
    }

    /** If so, a sweep would do nothing. */
    boolean isUnused() {
        return arrays == null;
    }

    boolean needsSweep() {
        return arrays != null && (arrays.size() >= countToSweep || isHeavy());
    }

    /** Whether the dead ones may take much memory. */
    boolean isHeavy() {
        return bytesSinceSweep > MOST_BYTES;
    }

    /** Whether arrays that have escaped, and may be dead, take much memory. */
    boolean needsRelease() {
        return escapedBytes > MOST_BYTES;
    }

    /** Forgets the arrays that are not among the roots, and gives each to {@code drop}. */
    void sweep(Consumer<Consumer<Object>> roots, Consumer<Object> drop) {
        if (arrays != null) {
            Set<Object> live = newSet();
            Consumer<Object> mark = array -> {
                if (arrays.remove(array)) {
                    live.add(array);
                }
            };
            roots.accept(root -> {
                if (root instanceof Lazy) {
                    ((Lazy) root).forEachArray(mark);
                } else {
                    mark.accept(root);
                }
            });
            arrays.forEach(drop);
            arrays = live;
        }
        cells.forget();
        countToSweep = FEWEST_TO_SWEEP + (arrays == null ? 0 : 2 * arrays.size());
        bytesSinceSweep = 0;
    }

    /** Says that code which may keep any of them is about to run. */
    void clear() {
        arrays = null;
        cells.forget();
        bytesSinceSweep = 0;
        escapedBytes = 0;
    }

    /** Roughly. The rows of a new matrix are all alike. */
    private static long bytesOf(Object made) {
        if (made instanceof Object[]) {
            Object[] rows = (Object[]) made;
            boolean isMatrix = rows.length > 0 && rows[0] != null && rows.getClass().getComponentType().isArray();
            return OBJECT_BYTES + rows.length * (Long.BYTES + (isMatrix ? bytesOf(rows[0]) : 0));
        }
        Class<?> type = made.getClass();
        if (type.isArray()) {
            return PAGE_BYTES + (long) Array.getLength(made) * (type == double[].class || type == long[].class ? 8 : 4);
        }
        return OBJECT_BYTES + (made instanceof String ? 2L * ((String) made).length() : 0);
    }

    private static Set<Object> newSet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
