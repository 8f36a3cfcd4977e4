package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Opcodes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Follows a work item's ids through one method, as {@link IdValues}. Gives what each dimension would cost as the
 * innermost loop, and whether a local id may have items of different groups store to the same place.
 */
final class IdFlow {
    /** How much more an access counts for being in a loop. */
    private static final int LOOP_WEIGHT = 16;
    /** A store that leaps through memory costs more than such a load. */
    private static final int STORE_WEIGHT = 2;
    /** Where the code starts in a method's attribute, after its sizes. */
    private static final int HEADER = 8;

    private final IdUses uses;
    private final ClassOutline outline;
    private final ByteBuffer attribute;
    private final ByteBuffer code;
    private final int variables;
    /** Before each instruction that is reached: the variables, and then the stack. */
    private final int[][] frames;
    private final long[][] costs;
    private final BitSet pending = new BitSet();
    private final BitSet inLoop = new BitSet();
    private int returned;
    private boolean leaksLocalId;
    private boolean branchesOnLocalId;
    private boolean storesByGlobalId;
    /** Whether it may do more than store to elements that are its group's own. */
    private boolean reachesOtherGroups;

    /** A malformed or obsolete method throws a {@link RuntimeException}. */
    IdFlow(IdUses uses, ClassOutline outline, byte[] codeAttribute, int[] arguments) {
        this.uses = uses;
        this.outline = outline;
        attribute = ByteBuffer.wrap(codeAttribute);
        variables = attribute.getChar(2);
        code = ByteBuffer.wrap(codeAttribute, HEADER, attribute.getInt(4)).slice();
        frames = new int[code.limit()][];
        costs = new long[code.limit()][];
        reach(0, Arrays.copyOf(arguments, variables));
        while (!pending.isEmpty()) {
            int at = pending.nextSetBit(0);
            pending.clear(at);
            step(at);
        }
    }

    /** By dimension: the more and the further the accesses of neighbouring items lie apart, the higher. */
    long[] costs() {
        long[] sums = new long[3];
        for (int at = 0; at < costs.length; at++) {
            for (int dimension = 0; costs[at] != null && dimension < sums.length; dimension++) {
                long cost = costs[at][dimension] * (inLoop.get(at) ? LOOP_WEIGHT : 1);
                sums[dimension] = Math.min(Integer.MAX_VALUE, sums[dimension] + cost);
            }
        }
        return sums;
    }

    int returned() {
        return returned;
    }

    /** Whether a local id may choose where to store, leave the method, or choose a way that other groups notice. */
    boolean leaksLocalId() {
        return leaksLocalId || branchesOnLocalId && reachesOtherGroups;
    }

    /** Whether it or a method that it calls stores to a place that a global id chooses, and no local id. */
    boolean storesByGlobalId() {
        return storesByGlobalId;
    }

    private void step(int at) {
        Instruction instruction = new Instruction(outline, code, at);
        int[] before = frames[at];
        int base = before.length - instruction.pops();
        int[] operands = Arrays.copyOfRange(before, base, before.length);
        int[] after = Arrays.copyOf(before, base + instruction.pushes());
        int opcode = instruction.opcode;
        if (opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD) {
            Arrays.fill(after, base, after.length, before[instruction.variable()]);
        } else if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE) {
            System.arraycopy(operands, 0, after, instruction.variable(), operands.length);
        } else if (opcode == Opcodes.IINC) {
            after[instruction.variable()] = IdValues.mix(before[instruction.variable()]);
        } else if (opcode >= Opcodes.DUP && opcode <= Opcodes.SWAP) {
            // Each puts the top slots beneath the operands; swap has no room left for them on top.
            int moved = Math.max(1, after.length - before.length);
            System.arraycopy(before, before.length - moved, after, base, moved);
            System.arraycopy(operands, 0, after, base + moved, after.length - base - moved);
        } else {
            Arrays.fill(after, base, after.length, evaluate(at, instruction, operands));
        }
        int[] successors = instruction.successors();
        if (successors.length == 0) {
            leak(IdValues.mix(operands));
            reachesOtherGroups |= opcode != Opcodes.RETURN;
        } else if (successors.length > 1) {
            branchesOnLocalId |= IdValues.hasLocalId(IdValues.mix(operands));
        }
        for (int next : successors) {
            inLoop.set(Math.min(next, at), at);
            reach(next, after);
        }
        reachHandlers(at, before);
    }

    private int evaluate(int at, Instruction instruction, int[] operands) {
        int opcode = instruction.opcode;
        int mixed = IdValues.mix(operands);
        if (opcode >= Opcodes.ICONST_0 && opcode <= Opcodes.ICONST_5) {
            return IdValues.constant(opcode - Opcodes.ICONST_0);
        }
        if (opcode == Opcodes.IADD) {
            return IdValues.add(operands[0], operands[1]);
        }
        if (opcode == Opcodes.IMUL || opcode == Opcodes.ISHL) {
            return IdValues.multiply(operands[0], operands[1]);
        }
        if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) {
            costs[at] = IdValues.leaps(mixed, 1);
            return opcode == Opcodes.AALOAD ? IdValues.multiply(mixed, 0) : mixed;
        }
        if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
            int place = IdValues.mix(operands[0], operands[1]);
            costs[at] = IdValues.leaps(place, STORE_WEIGHT);
            leak(place);
            storesByGlobalId |= IdValues.hasIds(place) && !IdValues.hasLocalId(place);
            reachesOtherGroups |= !IdValues.isOfOneGroup(operands[1]);
        } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
            returned |= mixed;
        } else if (opcode >= Opcodes.INVOKEVIRTUAL && instruction.member != null) {
            return call(at, instruction, operands);
        } else if (instruction.isFieldStore()) {
            uses.store(instruction.member, IdValues.mix(operands[operands.length - 1]));
            leak(mixed);
            reachesOtherGroups = true;
        } else if (instruction.member != null) {
            return mixed | uses.load(instruction.member);
        }
        return mixed;
    }

    private int call(int at, Instruction instruction, int[] arguments) {
        int mixed = IdValues.mix(arguments);
        if (uses.isArithmetic(instruction.member)) {
            reachesOtherGroups |= IdValues.isBeyondLine(instruction.member.name, arguments);
            return IdValues.ofCall(instruction.member.name, arguments);
        }
        leak(mixed);
        reachesOtherGroups = true;
        // A lambda may stand for getLocalId itself.
        leaksLocalId |= instruction.opcode == Opcodes.INVOKEDYNAMIC;
        IdFlow callee = uses.follow(instruction, arguments);
        if (callee == null) {
            return mixed;
        }
        costs[at] = callee.costs();
        storesByGlobalId |= callee.storesByGlobalId;
        return callee.returned();
    }

    private void leak(int value) {
        leaksLocalId |= IdValues.hasLocalId(value);
    }

    private void reachHandlers(int at, int[] frame) {
        int table = HEADER + code.limit() + 2;
        for (int entry = table; entry < table + 8 * attribute.getChar(table - 2); entry += 8) {
            if (attribute.getChar(entry) <= at && at < attribute.getChar(entry + 2)) {
                // Whether it is reached at all may depend on anything in the frame.
                leak(IdValues.mix(frame));
                reach(attribute.getChar(entry + 4), Arrays.copyOf(Arrays.copyOf(frame, variables), variables + 1));
            }
        }
    }

    private void reach(int at, int[] frame) {
        int[] known = frames[at];
        int[] joined = frame.clone();
        for (int slot = 0; known != null && slot < joined.length; slot++) {
            joined[slot] = IdValues.either(known[slot], frame[slot]);
        }
        if (!Arrays.equals(known, joined)) {
            frames[at] = joined;
            pending.set(at);
        }
    }
}
