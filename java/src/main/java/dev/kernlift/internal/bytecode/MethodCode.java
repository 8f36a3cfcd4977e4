package dev.kernlift.internal.bytecode;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The instructions of one method of a loaded class, in order. */
public final class MethodCode {
    /** Where the code starts in a method's attribute, after its sizes. */
    private static final int HEADER = 8;
    private static final int HANDLER_BYTES = 8;

    public final Class<?> owner;
    public final ClassOutline outline;
    public final Member name;
    public final List<Instruction> instructions = new ArrayList<>();
    private final int access;
    private final ByteBuffer attribute;
    /** Where the table of exception handlers starts in the attribute. */
    private final int handlerTable;

    /** Needs: a method that has code. One that is malformed or obsolete throws a {@link RuntimeException}. */
    public MethodCode(Class<?> owner, ClassOutline outline, Member name) {
        this.owner = owner;
        this.outline = outline;
        this.name = name;
        access = outline.accessOf(name);
        attribute = ByteBuffer.wrap(outline.codeOf(name));
        ByteBuffer code = ByteBuffer.wrap(attribute.array(), HEADER, attribute.getInt(4)).slice();
        handlerTable = HEADER + code.limit();
        for (int at = 0; at < code.limit(); at = instructions.get(instructions.size() - 1).end()) {
            instructions.add(new Instruction(outline, code, at));
        }
    }

    public boolean isStatic() {
        return Modifier.isStatic(access);
    }

    public boolean isSynchronized() {
        return Modifier.isSynchronized(access);
    }

    /** The most slots that its operand stack has. The attribute of a class that the JVM has rebuilt does not tell. */
    public int maxStack() {
        Instruction[] unseen = new Instruction[handlerTable - HEADER];
        instructions.forEach(instruction -> unseen[instruction.at] = instruction);
        // Each is an offset, and the stack's depth there.
        Deque<int[]> reached = new ArrayDeque<>(List.of(new int[] {0, 0}));
        handlers().forEach(handler -> reached.add(new int[] {handler[2], 1}));
        int most = 0;
        for (int[] state = reached.poll(); state != null; state = reached.poll()) {
            Instruction instruction = unseen[state[0]];
            unseen[state[0]] = null;
            most = Math.max(most, state[1]);
            for (int next : instruction == null ? new int[0] : instruction.successors()) {
                reached.add(new int[] {next, state[1] - instruction.pops() + instruction.pushes()});
            }
        }
        return most;
    }

    public int maxLocals() {
        return attribute.getChar(2);
    }

    /** Each handler in order: the offsets of its range's start and end and of its code, and its class's constant. */
    public List<int[]> handlers() {
        List<int[]> handlers = new ArrayList<>();
        for (int at = handlerTable + 2; handlers.size() < attribute.getChar(handlerTable); at += HANDLER_BYTES) {
            handlers.add(new int[] {attribute.getChar(at), attribute.getChar(at + 2), attribute.getChar(at + 4),
                attribute.getChar(at + 6)});
        }
        return handlers;
    }

    /** The source line of the instruction at an offset, or -1. */
    public int lineAt(int offset) {
        ByteBuffer rest = attribute.duplicate()
                .position(handlerTable + 2 + HANDLER_BYTES * attribute.getChar(handlerTable));
        int line = -1;
        int start = -1;
        for (int attributes = rest.getChar(); attributes > 0; attributes--) {
            boolean hasLines = "LineNumberTable".equals(outline.text(rest.getChar()));
            int end = rest.getInt() + rest.position();
            for (int at = rest.position() + 2; hasLines && at < end; at += 4) {
                if (rest.getChar(at) <= offset && rest.getChar(at) > start) {
                    start = rest.getChar(at);
                    line = rest.getChar(at + 2);
                }
            }
            rest.position(end);
        }
        return line;
    }

    /** Whether the instruction of some number pushes {@code this}. */
    public boolean loadsThis(int number) {
        Instruction instruction = instructions.get(number);
        return !isStatic() && instruction.opcode == Opcodes.ALOAD && instruction.variable() == 0;
    }

    /** The call that takes the reference which an instruction pushes as an argument, not as its receiver; or null. */
    public Instruction callTaking(int number) {
        int slotsAbove = 0;
        for (Instruction next : instructions.subList(number + 1, instructions.size())) {
            if (next.pops() > slotsAbove) {
                return next.isCall() && next.member.parameterSlots() > slotsAbove ? next : null;
            }
            slotsAbove += next.pushes() - next.pops();
        }
        return null;
    }

    /** The field that an instruction names, in the class that declares it; null if it cannot be found. */
    public Field fieldOf(Instruction access) {
        for (Class<?> type = LoadedCode.find(access.member.owner, owner); type != null; type = type.getSuperclass()) {
            for (Field field : LoadedCode.fieldsOf(type)) {
                if (field.getName().equals(access.member.name) && access.member.holds(field.getType())) {
                    return field;
                }
            }
        }
        return null;
    }
}
