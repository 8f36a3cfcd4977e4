package dev.kernlift.internal.executor;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The instructions of one method of a loaded class, in order. */
final class MethodCode {
    /** Where the code starts in a method's attribute, after its sizes. */
    private static final int HEADER = 8;

    final Class<?> owner;
    final ClassOutline outline;
    final ClassOutline.Member name;
    final List<Instruction> instructions = new ArrayList<>();
    private final int access;

    /** Needs: a method that has code. One that is malformed or obsolete throws a {@link RuntimeException}. */
    MethodCode(Class<?> owner, ClassOutline outline, ClassOutline.Member name) {
        this.owner = owner;
        this.outline = outline;
        this.name = name;
        access = outline.accessOf(name);
        byte[] attribute = outline.codeOf(name);
        ByteBuffer code = ByteBuffer.wrap(attribute, HEADER, ByteBuffer.wrap(attribute).getInt(4)).slice();
        for (int at = 0; at < code.limit(); at = instructions.get(instructions.size() - 1).end()) {
            instructions.add(new Instruction(outline, code, at));
        }
    }

    boolean isStatic() {
        return Modifier.isStatic(access);
    }

    boolean isSynchronized() {
        return Modifier.isSynchronized(access);
    }

    /** Whether the instruction of some number pushes {@code this}. */
    boolean loadsThis(int number) {
        Instruction instruction = instructions.get(number);
        return !isStatic() && instruction.opcode == Instruction.ALOAD && instruction.variable() == 0;
    }

    /** The call that takes the reference which an instruction pushes as an argument, not as its receiver; or null. */
    Instruction callTaking(int number) {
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
    Field fieldOf(Instruction access) {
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
