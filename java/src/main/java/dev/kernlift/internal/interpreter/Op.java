package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Opcodes;

/** An instruction, ready to be interpreted. */
final class Op {
    // The kinds that Operands.run tells apart. A switch on an enum would cost each instruction a call.
    static final int OTHER = 0;
    static final int CONSTANT = 1;
    static final int LOAD = 2;
    static final int STORE = 3;
    static final int INCREMENT = 4;
    static final int ADD_INTS = 5;
    static final int SUBTRACT_INTS = 6;
    static final int MULTIPLY_INTS = 7;
    static final int COMPARE_INTS = 8;
    static final int COMPARE_REFERENCES = 9;
    static final int GO_ON = 10;

    // The results of a comparison. References that differ count as LESS.
    static final int LESS = 1;
    static final int EQUAL = 2;
    static final int GREATER = 4;
    /** In the order of the opcodes from {@code ifeq} to {@code ifle}. */
    private static final int[] CONDITIONS = {EQUAL, LESS | GREATER, LESS, EQUAL | GREATER, GREATER, LESS | EQUAL};

    final Instruction instruction;
    final int opcode;
    final int kind;
    /** The bits that it pushes, the number that it adds to a variable, or the results at which it branches. */
    final long immediate;
    /** The local variable that it names, if any. */
    final int variable;
    final int pops;
    final int pushes;
    /** The instruction after it; null for the last. */
    Op next;
    /** As {@link Instruction#successors}. */
    Op[] successors;
    /** What its constant has been resolved to, or null. Threads may race to set it, since any result will do. */
    volatile Object link;

    Op(Instruction instruction) {
        this.instruction = instruction;
        opcode = instruction.opcode;
        kind = kindOf(opcode);
        immediate = immediateOf(kind, instruction);
        variable = kind == LOAD || kind == STORE || kind == INCREMENT ? instruction.variable() : 0;
        pops = instruction.pops();
        pushes = instruction.pushes();
    }

    private static long immediateOf(int kind, Instruction instruction) {
        switch (kind) {
            case CONSTANT: return constantOf(instruction);
            case INCREMENT: return instruction.immediate();
            case COMPARE_INTS: case COMPARE_REFERENCES:
                // Each family of branches has its conditions in the same order.
                int first = instruction.opcode < Opcodes.IFNULL ? Opcodes.IFEQ : Opcodes.IFNULL;
                return CONDITIONS[(instruction.opcode - first) % CONDITIONS.length];
            default: return 0;
        }
    }

    private static int kindOf(int opcode) {
        switch (opcode) {
            case Opcodes.NOP: case Opcodes.GOTO: case Opcodes.GOTO_W: return GO_ON;
            case Opcodes.IINC: return INCREMENT;
            case Opcodes.IADD: return ADD_INTS;
            case Opcodes.ISUB: return SUBTRACT_INTS;
            case Opcodes.IMUL: return MULTIPLY_INTS;
            case Opcodes.IF_ACMPEQ: case Opcodes.IF_ACMPNE: case Opcodes.IFNULL: case Opcodes.IFNONNULL:
                return COMPARE_REFERENCES;
            default:
                return opcode < Opcodes.LDC ? CONSTANT
                        : opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD ? LOAD
                        : opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE ? STORE
                        : opcode >= Opcodes.IFEQ && opcode < Opcodes.IF_ACMPEQ ? COMPARE_INTS : OTHER;
        }
    }

    private static long constantOf(Instruction instruction) {
        int opcode = instruction.opcode;
        return opcode == Opcodes.ACONST_NULL ? 0
                : opcode < Opcodes.LCONST_0 ? opcode - Opcodes.ICONST_0
                : opcode < Opcodes.FCONST_0 ? opcode - Opcodes.LCONST_0
                : opcode < Opcodes.DCONST_0 ? Float.floatToRawIntBits(opcode - Opcodes.FCONST_0)
                : opcode < Opcodes.BIPUSH ? Double.doubleToRawLongBits(opcode - Opcodes.DCONST_0)
                : instruction.immediate();
    }
}
