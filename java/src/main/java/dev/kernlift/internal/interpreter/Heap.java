package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;

/** The instructions on fields, arrays and types. The host hears of each access, and the journal of each store. */
final class Heap {
    /** By the code that {@code newarray} has for each, from 4 on. */
    private static final Class<?>[] ELEMENTS = {
        boolean.class, char.class, float.class, double.class, byte.class, short.class, int.class, long.class};
    private static final int FIRST_ELEMENT_CODE = 4;
    /** The JVM copies more primitives than this, since each takes as long as some dozen instructions. */
    private static final int MOST_COPIED = 256;

    private final Interpreter interpreter;
    private final Host host;
    private final Journal journal;
    private final Frames frames;

    /** What {@code new} pushes. The object is made when its constructor is called. */
    static final class Unconstructed {
    }

    Heap(Interpreter interpreter, Host host, Journal journal, Frames frames) {
        this.interpreter = interpreter;
        this.host = host;
        this.journal = journal;
        this.frames = frames;
    }

    /** From {@code iaload} to {@code saload}. */
    void loadElement(Frame frame) {
        int slot = frame.operands();
        Object array = NullChecks.target(frame);
        int index = checkIndex(array, (int) frame.bits[slot + 1]);
        if (frame.op.opcode == Opcodes.AALOAD) {
            frame.finish(0, ((Object[]) array)[index]);
        } else {
            frame.finish(load(array, index), null);
        }
    }

    /** From {@code iastore} to {@code sastore}. */
    void storeElement(Frame frame) {
        int slot = frame.operands();
        Object array = NullChecks.target(frame);
        store(array, checkIndex(array, (int) frame.bits[slot + 1]), frame.bits[slot + 2], frame.references[slot + 2]);
        frame.finish(0, null);
    }

    /** The same where the value is a promise. Says whether the host has taken the store. */
    boolean storeElementLater(Frame frame) {
        int slot = frame.operands();
        Object array = NullChecks.target(frame);
        int index = checkIndex(array, (int) frame.bits[slot + 1]);
        if (frame.isInConstructor || interpreter.reasonToCallInJvm(frame.op) != null
                || !host.storeLater(array, index, (Promise) frame.references[slot + 2], interpreter.save(frame.op))) {
            return false;
        }
        interpreter.noteLaunch(null);
        frame.finish(0, null);
        return true;
    }

    /** From {@code getstatic} to {@code putfield}. */
    void accessField(Frame frame) {
        Op op = frame.op;
        if (op.link == null) {
            op.link = new FieldLink(frame.routine.owner, op.instruction.member, op.opcode <= Opcodes.PUTSTATIC);
        }
        FieldLink field = (FieldLink) op.link;
        int slot = frame.operands() + (field.isStatic ? 0 : 1);
        if (field.isStatic) {
            interpreter.initialise(field.owner);
        }
        Object holder = field.isStatic ? field.owner.type : NullChecks.target(frame);
        // No launch and no other thread has seen an object that is being constructed.
        boolean isOwn = frame.routine.isConstructor && holder == frame.references[0];
        boolean synchronises = field.isVolatile && !isOwn;
        if (synchronises) {
            interpreter.leave("uses the volatile field " + field.name);
            VarHandle.fullFence();
        }
        if (!op.instruction.isFieldStore()) {
            frame.finish(field.bits(holder), field.reference(holder));
        } else {
            if (!isOwn && !synchronises) {
                host.beforeStore();
                interpreter.makeRoomInJournal();
                journal.noteField(holder, field);
            }
            host.escapes(frame.references[slot]);
            field.set(holder, frame.bits[slot], frame.references[slot]);
            frame.finish(0, null);
        }
        if (synchronises) {
            VarHandle.fullFence();
        }
    }

    /** From {@code new} to {@code instanceof} but for {@code athrow}, and {@code multianewarray}. */
    void makeOrTest(Frame frame) throws Throwable {
        Op op = frame.op;
        int slot = frame.operands();
        if (op.opcode == Opcodes.ARRAYLENGTH) {
            frame.finish(Array.getLength(NullChecks.target(frame)), null);
        } else if (op.opcode == Opcodes.NEWARRAY) {
            Class<?> element = ELEMENTS[op.instruction.immediate() - FIRST_ELEMENT_CODE];
            frames.letGo();
            frame.finish(0, host.newArray(element, checkLength(frame.bits[slot])));
        } else if (op.opcode == Opcodes.CHECKCAST || op.opcode == Opcodes.INSTANCEOF) {
            test(frame, frame.references[slot]);
        } else if (op.opcode == Opcodes.NEW) {
            interpreter.initialise(ClassCode.of(classOf(frame)));
            frame.finish(0, new Unconstructed());
        } else {
            makeArrayOfReferences(frame);
        }
    }

    /** Does what {@code System.arraycopy} does, if the copy is sure to succeed and is not long. Says whether it did. */
    boolean copy(Object source, int from, Object target, int to, int count) {
        if (source == null || target == null || !target.getClass().isArray() || !source.getClass().isArray()
                || !target.getClass().isAssignableFrom(source.getClass()) || count > MOST_COPIED || count < 0
                || from < 0 || from > Array.getLength(source) - count
                || to < 0 || to > Array.getLength(target) - count) {
            return false;
        }
        for (int done = 0; done < count; done++) {
            int index = from < to ? count - 1 - done : done;
            if (source instanceof Object[]) {
                store(target, to + index, 0, ((Object[]) source)[from + index]);
            } else {
                store(target, to + index, load(source, from + index), null);
            }
        }
        return true;
    }

    /** A clone of the array that is the frame's operand; null if it is long and the host does not copy it. */
    Object cloneOf(Frame frame) {
        Object array = frame.references[frame.operands()];
        if (array instanceof Object[]) {
            return made(((Object[]) array).clone());
        }
        int length = Array.getLength(array);
        if (length > MOST_COPIED) {
            frames.letGo();
            Object clone = frame.isInConstructor ? null : host.cloneLater(array, interpreter.save(frame.op));
            if (clone != null) {
                interpreter.noteLaunch(null);
            }
            return clone;
        }
        Object clone = Array.newInstance(array.getClass().getComponentType(), length);
        for (int index = 0; index < length; index++) {
            Values.setElement(clone, index, load(array, index));
        }
        return made(clone);
    }

    /** Before a call that may change a {@link SelfContained} object. */
    void journalStateOf(Object object) {
        host.beforeStore();
        interpreter.makeRoomInJournal();
        SelfContained.forEachField(object, journal::noteField);
    }

    /** Tells the host of a new object. */
    Object made(Object object) {
        if (object.getClass().isArray() || object instanceof String) {
            frames.letGo();
        }
        host.made(object);
        return object;
    }

    private void makeArrayOfReferences(Frame frame) throws Throwable {
        Class<?> element = classOf(frame);
        int[] lengths = new int[frame.op.pops];
        for (int dimension = 0; dimension < lengths.length; dimension++) {
            lengths[dimension] = checkLength(frame.bits[frame.operands() + dimension]);
            element = frame.op.opcode == Opcodes.MULTIANEWARRAY ? element.getComponentType() : element;
        }
        interpreter.makeRoomInJournal();
        frame.finish(0, made(Array.newInstance(element, lengths)));
    }

    private long load(Object array, int index) {
        Object one = host.beforeLoad(array, index);
        return one == null ? Values.element(array, index) : Values.element(one, 0);
    }

    private void store(Object array, int index, long bits, Object reference) {
        interpreter.makeRoomInJournal();
        if (array instanceof Object[]) {
            if (reference != null && !array.getClass().getComponentType().isInstance(reference)) {
                throw new ArrayStoreException(reference.getClass().getName());
            }
            host.beforeStore();
            host.escapes(reference);
            journal.noteElement(array, index);
            ((Object[]) array)[index] = reference;
        } else {
            host.beforeStore(array, index);
            journal.noteElement(array, index);
            Values.setElement(array, index, bits);
        }
    }

    private static void test(Frame frame, Object object) throws Throwable {
        boolean isInstance = object != null && classOf(frame).isInstance(object);
        if (frame.op.opcode == Opcodes.INSTANCEOF) {
            frame.finish(isInstance ? 1 : 0, null);
        } else if (isInstance || object == null) {
            frame.finish(0, object);
        } else {
            throw new ClassCastException(
                    "class " + object.getClass().getName() + " cannot be cast to class " + classOf(frame).getName());
        }
    }

    private static Class<?> classOf(Frame frame) throws Throwable {
        return (Class<?>) Linker.constantOf(frame.routine, frame.op);
    }

    private static int checkIndex(Object array, int index) {
        int length = Array.getLength(array);
        if (index < 0 || index >= length) {
            throw new ArrayIndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
        }
        return index;
    }

    private static int checkLength(long length) {
        if (length < 0) {
            throw new NegativeArraySizeException(Long.toString(length));
        }
        return (int) length;
    }
}
