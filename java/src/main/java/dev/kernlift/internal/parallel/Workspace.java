package dev.kernlift.internal.parallel;

import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.launch.ResidentArray;
import dev.kernlift.internal.launch.ScratchMemory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;

/**
 * The scratch arrays of a {@link Pipeline}, or of all those that a batch has queued. On a device they are never copied
 * in, and come home only if Java has to go on from them. For one thread.
 */
public final class Workspace implements AutoCloseable {
    private static final int MOST_IDLE = 16;
    /**
     * Clearing a new array may take longer than a GPU's launches. A collection may take these. It is its own lock. The
     * newest is first, and nulls follow the last.
     */
    private static final WeakReference<?>[] IDLE = new WeakReference<?>[MOST_IDLE];

    /** The last that was added, or null. Those that have been outgrown stay, since queued launches may use them. */
    private Part latest;

    private static final class Part {
        private final String role;
        private final Class<?> type;
        /** Null for an array on the heap. */
        private final ScratchMemory memory;
        /** The array, or the memory's view. */
        private final Object array;
        private final int length;
        private final Part earlier;
        /** Null unless it is kept on a device. */
        private ResidentArray kept;

        Part(String role, Class<?> type, int least, Part earlier) {
            this.role = role;
            this.type = type;
            this.earlier = earlier;
            memory = type.isArray() ? null : new ScratchMemory(type, least);
            array = memory == null ? obtain(type, least) : memory.view();
            length = memory == null ? Array.getLength(array) : least;
        }
    }

    /**
     * An array of at least this length, with any contents at first. The same request gives the same array again.
     * Scratch that grows with the data must stay out of the heap, as an {@code IntBuffer} or a {@code LongBuffer}.
     */
    public <A> A take(String role, Class<A> type, int length) {
        Part part = latest;
        while (part != null && !(part.type == type && part.role.equals(role))) {
            part = part.earlier;
        }
        if (part == null || part.length < length) {
            // Growing by half bounds what the outgrown ones take.
            long grown = part == null ? 0 : part.length * 3L / 2;
            part = new Part(role, type, grown > Integer.MAX_VALUE / 2 ? length : Math.max(length, (int) grown), latest);
            latest = part;
        }
        return type.cast(part.array);
    }

    /** Frees the device's copies, and gives the arrays up. It can be used again. */
    @Override
    public void close() {
        release();
        Part last = latest;
        latest = null;
        giveUp(last);
    }

    /** The newest parts are the likeliest to be wanted again, so they are the last to become idle. */
    private static void giveUp(Part part) {
        if (part == null) {
            return;
        }
        giveUp(part.earlier);
        if (part.memory != null) {
            part.memory.free();
            return;
        }
        synchronized (IDLE) {
            System.arraycopy(IDLE, 0, IDLE, 1, MOST_IDLE - 1);
            IDLE[0] = new WeakReference<>(part.array);
        }
    }

    /** Call it before a launch on a device. */
    void keep() {
        for (Part part = latest; part != null; part = part.earlier) {
            if (part.kept == null) {
                part.kept = new ResidentArray(part.array);
                part.kept.keep(true);
            }
        }
    }

    /** Brings the results home. Gives a loss, or null. */
    Outcome fetch() {
        for (Part part = latest; part != null; part = part.earlier) {
            Outcome outcome = part.kept == null ? Outcome.QUIET : part.kept.fetch();
            if (outcome.status() == Outcome.Status.LOST) {
                return outcome;
            }
        }
        return null;
    }

    /** Frees the device's copies, with their results. */
    void release() {
        for (Part part = latest; part != null; part = part.earlier) {
            if (part.kept != null) {
                part.kept.lease().end();
                part.kept = null;
            }
        }
    }

    private static Object obtain(Class<?> type, int length) {
        synchronized (IDLE) {
            for (int place = 0; place < MOST_IDLE && IDLE[place] != null; place++) {
                Object array = IDLE[place].get();
                int found = array != null && array.getClass() == type ? Array.getLength(array) : -1;
                if (found >= length && found / 2 <= length) {
                    System.arraycopy(IDLE, place + 1, IDLE, place, MOST_IDLE - place - 1);
                    IDLE[MOST_IDLE - 1] = null;
                    return array;
                }
            }
        }
        return Array.newInstance(type.getComponentType(), length);
    }
}
