package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Opcodes;

/** The instructions that touch nothing but the frame: constants, moves, jumps and the commonest arithmetic. */
final class Operands {
    private Operands() {
    }

    /**
     * Runs the instructions before the next of kind {@link Op#OTHER}, but at most so many, and gives their number. They
     * cannot throw, and an int is never a promise. It makes no call, since those are dear until the JIT has been here.
     */
    static int run(Frame frame, long most) {
        long[] bits = frame.bits;
        Object[] references = frame.references;
        Op op = frame.op;
        int top = frame.top;
        int count = 0;
        for (; op.kind != Op.OTHER && count < most; count++) {
            int slot = top - op.pops;
            top = slot + op.pushes;
            int result = 0;
            switch (op.kind) {
                case Op.CONSTANT:
                    references[top - 1] = null;
                    references[slot] = null;
                    bits[slot] = op.immediate;
                    break;
                case Op.LOAD:
                    references[top - 1] = null;
                    references[slot] = references[op.variable];
                    bits[slot] = bits[op.variable];
                    break;
                case Op.STORE:
                    references[op.variable + op.pops - 1] = null;
                    references[op.variable] = references[slot];
                    bits[op.variable] = bits[slot];
                    break;
                case Op.INCREMENT:
                    bits[op.variable] = (int) (bits[op.variable] + op.immediate);
                    break;
                case Op.ADD_INTS:
                    bits[slot] = (int) (bits[slot] + bits[slot + 1]);
                    break;
                case Op.SUBTRACT_INTS:
                    bits[slot] = (int) (bits[slot] - bits[slot + 1]);
                    break;
                case Op.MULTIPLY_INTS:
                    bits[slot] = (int) (bits[slot] * bits[slot + 1]);
                    break;
                case Op.COMPARE_INTS:
                    long right = op.pops == 1 ? 0 : bits[slot + 1];
                    result = bits[slot] < right ? Op.LESS : bits[slot] == right ? Op.EQUAL : Op.GREATER;
                    break;
                case Op.COMPARE_REFERENCES:
                    result = references[slot] == (op.pops == 1 ? null : references[slot + 1]) ? Op.EQUAL : Op.LESS;
                    break;
                default:
                    break;
            }
            op = op.successors[(result & op.immediate) == 0 ? 0 : 1];
        }
        frame.op = op;
        frame.top = top;
        return count;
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

    /** A {@code tableswitch} or a {@code lookupswitch}. */
    static void select(Frame frame) {
        frame.top--;
        frame.op = frame.op.successors[frame.op.instruction.caseOf((int) frame.bits[frame.top])];
    }
}
