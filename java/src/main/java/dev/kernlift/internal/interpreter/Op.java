package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Opcodes;

/** An instruction, ready to be interpreted. */
final class Op {
    final Instruction instruction;
    final int opcode;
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
        boolean hasVariable = opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD
                || opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE || opcode == Opcodes.IINC;
        variable = hasVariable ? instruction.variable() : 0;
        pops = instruction.pops();
        pushes = instruction.pushes();
    }
}
