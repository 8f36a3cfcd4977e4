package dev.kernlift.internal.interpreter;

import java.util.Arrays;

/**
 * One running method. Its slots are the local variables and then the operand stack. A slot has bits and a reference,
 * of which a primitive uses the bits, unless the reference is a {@link Promise}. A long or a double is in the first of
 * its two slots. The arguments of a call stay on the caller's stack until it returns, so the call can be made again.
 */
final class Frame {
    final long[] bits;
    final Object[] references;
    Routine routine;
    /** It must not change while the method runs, since a savepoint may share it. */
    Frame caller;
    int depth;
    /** Whether it or a caller is a constructor. */
    boolean isInConstructor;
    // How far the interpreter had come when the method was called.
    long instructionsBefore;
    long launchesBefore;
    long pinsBefore;
    int storesBefore;
    /** The first free slot. */
    int top;
    Op op;
    /** How many savepoints there had been when it was made or copied. */
    long generation;
    // These two are for Frames alone.
    Frame nextInPool;
    long neededInSweep;

    Frame(int slots) {
        bits = new long[slots];
        references = new Object[slots];
    }

    /** Starts a call in it. Needs: it is clear, and has the routine's slots. */
    void enter(Routine called, Frame from) {
        routine = called;
        caller = from;
        depth = from == null ? 0 : from.depth + 1;
        isInConstructor = called.isConstructor || from != null && from.isInConstructor;
        top = called.locals;
        op = called.entry;
    }

    /** Makes it a copy of another. Needs: it is clear, and has as many slots. */
    void copy(Frame original) {
        routine = original.routine;
        caller = original.caller;
        depth = original.depth;
        isInConstructor = original.isInConstructor;
        instructionsBefore = original.instructionsBefore;
        launchesBefore = original.launchesBefore;
        pinsBefore = original.pinsBefore;
        storesBefore = original.storesBefore;
        top = original.top;
        op = original.op;
        System.arraycopy(original.bits, 0, bits, 0, top);
        System.arraycopy(original.references, 0, references, 0, top);
    }

    void clear() {
        caller = null;
        Arrays.fill(bits, 0);
        Arrays.fill(references, null);
    }

    void takeSlots(int to, Frame source, int from, int count) {
        for (int index = 0; index < count; index++) {
            bits[to + index] = source.bits[from + index];
            references[to + index] = source.references[from + index];
        }
    }

    /** The slot of the instruction's first operand. */
    int operands() {
        return top - op.pops;
    }

    /** Replaces the instruction's operands by its result, if it has one, and goes on to the next. */
    void finish(long resultBits, Object resultReference) {
        int slot = top - op.pops;
        top = slot + op.pushes;
        if (op.pushes > 0) {
            references[top - 1] = null;
            bits[slot] = resultBits;
            references[slot] = resultReference;
        }
        op = op.next;
    }

    /** The same for a result of some type that is boxed, or a promise. */
    void finishWith(char type, Object result) {
        boolean isReference = type == 'L' || type == 'V' || result instanceof Promise;
        finish(isReference ? 0 : Values.unbox(result), isReference ? result : null);
    }

    /** The instruction's operands, which have these types: boxed, or as the promises that they are. */
    Object[] boxOperands(char[] types) {
        Object[] boxes = new Object[types.length];
        int slot = top - op.pops;
        for (int index = 0; index < types.length; index++) {
            char type = types[index];
            boxes[index] = type == 'L' || references[slot] != null ? references[slot] : Values.box(type, bits[slot]);
            slot += Values.slotsOf(type);
        }
        return boxes;
    }

    /** Has every slot that refers to one object refer to another. */
    void replace(Object old, Object replacement) {
        for (int slot = 0; slot < top; slot++) {
            references[slot] = references[slot] == old ? replacement : references[slot];
        }
    }

    StackTraceElement place() {
        return routine.placeOf(op);
    }
}
