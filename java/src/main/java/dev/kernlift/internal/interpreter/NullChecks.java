package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.Opcodes;

/** Throws what the JVM throws for an operand that is null, with the message that a device gives. */
final class NullChecks {
    /** In the order of the instructions that load an element, and of those that store one. */
    private static final String[] ELEMENTS = {
        "int", "long", "float", "double", "object", "byte/boolean", "char", "short",
    };

    private NullChecks() {
    }

    /** The first operand of the frame's instruction. */
    static Object target(Frame frame) {
        Object target = frame.references[frame.operands()];
        if (target == null) {
            throw new NullPointerException("Cannot " + actionOf(frame.op.opcode, frame.op.instruction.member));
        }
        return target;
    }

    private static String actionOf(int opcode, Member member) {
        if (opcode <= Opcodes.SASTORE) {
            return opcode <= Opcodes.SALOAD ? "load from " + ELEMENTS[opcode - Opcodes.IALOAD] + " array"
                    : "store to " + ELEMENTS[opcode - Opcodes.IASTORE] + " array";
        }
        switch (opcode) {
            case Opcodes.GETFIELD: return "read field \"" + member.name + "\"";
            case Opcodes.PUTFIELD: return "assign field \"" + member.name + "\"";
            case Opcodes.ARRAYLENGTH: return "read the array length";
            case Opcodes.ATHROW: return "throw exception";
            default: return "invoke \"" + member.owner.replace('/', '.') + "." + member.name + "()\"";
        }
    }
}
