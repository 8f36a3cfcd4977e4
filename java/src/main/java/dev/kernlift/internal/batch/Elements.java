package dev.kernlift.internal.batch;

import dev.kernlift.internal.interpreter.Interpreter;
import dev.kernlift.internal.launch.BatchQueue.Whereabouts;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * Lets a batch's serial code read and store elements of arrays that are on the device. A few elements travel by
 * themselves. Code that goes on to more has the results brought home.
 */
final class Elements {
    // What each access between two launches counts for, against the cost of bringing the results home.
    private static final int LOOK_UP = 1;
    private static final int STORE = 64;
    private static final int FETCH = 128;
    private static final int COMMIT = 1024;
    /** That cost grows by one for so many bytes on the device. */
    private static final int BYTES_FOR_ONE = 800;

    private final Transaction transaction;
    private final Interpreter interpreter;
    /** Arrays of which the device has no copy. */
    private final Object[] absent = new Object[4];
    private int nextAbsent;
    private long changes;
    private int spent;

    Elements(Transaction transaction, Interpreter interpreter) {
        this.transaction = transaction;
        this.interpreter = interpreter;
    }

    /** As {@code Host.beforeLoad}. */
    Object beforeLoad(Object array, int index) {
        Whereabouts where = transaction.hasResults() ? locate(array, index) : Whereabouts.ABSENT;
        if (where == Whereabouts.ROW_OF_RESULTS) {
            transaction.commit("reads a row of a matrix that a launch has written");
        } else if (where != Whereabouts.ABSENT && spend(where == Whereabouts.RESULT ? FETCH : LOOK_UP)) {
            transaction.commit("reads many elements");
        } else if (where == Whereabouts.RESULT) {
            Object one = Array.newInstance(array.getClass().getComponentType(), 1);
            transaction.withQueue(queue -> queue.fetch(array, index, one));
            transaction.note("waits for the device, since it reads an element that a launch has written");
            return one;
        }
        return null;
    }

    /** As {@code Host.beforeStore}. */
    void beforeStore(Object array, int index) {
        // The journal keeps the array alive.
        transaction.scratch.noteEscape(array);
        Whereabouts where = transaction.isOpen() ? locate(array, index) : Whereabouts.ABSENT;
        if (where == Whereabouts.ROW_OF_COPY || where == Whereabouts.ROW_OF_RESULTS) {
            transaction.flush("stores to a row of a matrix that a launch uses");
        } else if (where == Whereabouts.RESULT && interpreter.mayAbandon()
                || where != Whereabouts.ABSENT && spend(STORE)) {
            transaction.commit("stores to an array that a launch has written");
            transaction.withQueue(queue -> queue.drop(array));
        } else if (where != Whereabouts.ABSENT) {
            transaction.withQueue(queue -> queue.forget(array, index));
            transaction.note("has one element copied to the device, since it stores to it");
            if (where == Whereabouts.RESULT) {
                // The journal has only what Java's array held before the launch.
                interpreter.pin();
            }
        }
    }

    /** Brings a reduction's result home. */
    void fetch(Lazy.Cell cell) {
        if (!cell.isHome && transaction.locate(cell.array(), 0) == Whereabouts.RESULT) {
            transaction.withQueue(queue -> queue.fetch(cell.array(), 0, cell.array()));
            transaction.note("waits for the device, since it needs the result of a reduction");
        }
        cell.isHome = true;
    }

    private boolean spend(int cost) {
        spent += cost;
        return spent > COMMIT && spent > transaction.bytesOnDevice() / BYTES_FOR_ONE;
    }

    private Whereabouts locate(Object array, int index) {
        transaction.submit();
        if (changes != transaction.changes()) {
            changes = transaction.changes();
            spent = 0;
            Arrays.fill(absent, null);
        }
        for (Object known : absent) {
            if (known == array) {
                return Whereabouts.ABSENT;
            }
        }
        Whereabouts where = transaction.locate(array, index);
        if (where == Whereabouts.ABSENT) {
            absent[nextAbsent] = array;
            nextAbsent = (nextAbsent + 1) % absent.length;
        }
        return where;
    }
}
