package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Opcodes;

/** The instructions that touch nothing but the frame: constants, moves and jumps. */
final class Operands {
    private Operands() {
    }

    /** From {@code nop} to {@code sipush}. */
    static void pushConstant(Frame frame) {
        int opcode = frame.op.opcode;
        long bits = opcode <= Opcodes.ACONST_NULL ? 0
                : opcode < Opcodes.LCONST_0 ? opcode - Opcodes.ICONST_0
                : opcode < Opcodes.FCONST_0 ? opcode - Opcodes.LCONST_0
                : opcode < Opcodes.DCONST_0 ? Float.floatToRawIntBits(opcode - Opcodes.FCONST_0)
                : opcode < Opcodes.BIPUSH ? Double.doubleToRawLongBits(opcode - Opcodes.DCONST_0)
                : frame.op.instruction.immediate();
        frame.finish(bits, null);
    }

    static void load(Frame frame) {
        frame.finish(frame.bits[frame.op.variable], frame.references[frame.op.variable]);
    }

    static void store(Frame frame) {
        frame.takeSlots(frame.op.variable, frame, frame.operands(), frame.op.pops);
        frame.finish(0, null);
    }

    static void increment(Frame frame) {
        int variable = frame.op.variable;
        frame.bits[variable] = (int) frame.bits[variable] + frame.op.instruction.immediate();
        frame.finish(0, null);
    }

    /** From {@code pop} to {@code swap}. A duplicate goes below all the slots that the instruction takes. */
    static void shuffle(Frame frame) {
        Op op = frame.op;
        int first = frame.operands();
        if (op.opcode == Opcodes.SWAP) {
            long bits = frame.bits[first];
            Object reference = frame.references[first];
            frame.takeSlots(first, frame, first + 1, 1);
            frame.bits[first + 1] = bits;
            frame.references[first + 1] = reference;
        } else if (op.opcode >= Opcodes.DUP) {
            int added = op.pushes - op.pops;
            for (int slot = frame.top - 1; slot >= first; slot--) {
                frame.takeSlots(slot + added, frame, slot, 1);
            }
            frame.takeSlots(first, frame, frame.top, added);
        }
        frame.top = first + op.pushes;
        frame.op = op.next;
    }

    /** Any branch, jump or switch. */
    static void jump(Frame frame) {
        Op op = frame.op;
        int slot = frame.operands();
        frame.top = slot;
        if (op.pops == 0) {
            frame.op = op.successors[0];
        } else if (op.opcode == Opcodes.TABLESWITCH || op.opcode == Opcodes.LOOKUPSWITCH) {
            frame.op = op.successors[op.instruction.caseOf((int) frame.bits[slot])];
        } else {
            frame.op = op.successors[holds(op.opcode, frame, slot) ? 1 : 0];
        }
    }

    /** The conditions come in pairs, each followed by its opposite. */
    private static boolean holds(int opcode, Frame frame, int slot) {
        if (opcode >= Opcodes.IFNULL) {
            return frame.references[slot] == null == (opcode == Opcodes.IFNULL);
        }
        if (opcode >= Opcodes.IF_ACMPEQ) {
            return frame.references[slot] == frame.references[slot + 1] == (opcode == Opcodes.IF_ACMPEQ);
        }
        long left = frame.bits[slot];
        long right = opcode < Opcodes.IF_ICMPEQ ? 0 : frame.bits[slot + 1];
        int condition = opcode - (opcode < Opcodes.IF_ICMPEQ ? Opcodes.IFEQ : Opcodes.IF_ICMPEQ);
        boolean first = condition < 2 ? left == right : condition < 4 ? left < right : left > right;
        return first == (condition % 2 == 0);
    }
}
