package dev.kernlift.internal.bytecode;

import java.nio.ByteBuffer;

/** One instruction of a method, decoded. The stack is counted in slots. */
public final class Instruction {
    // A digit for each opcode, in rows of 50. What depends on the operands is 0, and a length of 0 is not supported.
    private static final String LENGTHS = ""
            + "11111111111111112323322222111111111111111111111111"
            + "11112222211111111111111111111111111111111111111111"
            + "11111111111111111111111111111111311111111111111111"
            + "111333333333333333001111111133333335532311331104335";
    private static final String POPS = ""
            + "00000000000000000000000000000000000000000000002222"
            + "22221212111112222111122221111343433331212323422424"
            + "24242424242424241212232323242424011122211122211142"
            + "244111111222222220001112121000111101001111111100110";
    private static final String PUSHES = ""
            + "01111111122111221111212121111122221111222211111212"
            + "11110000000000000000000000000000000000023445621212"
            + "12121212121212121212121212121212021211212212111111"
            + "111000000000000000000000000000000000011110110001000";

    /** For {@code iload_1} and its like, that of the form that takes an operand. */
    public final int opcode;
    /** The field or method that it names, or null. */
    public final Member member;
    /** Its offset in the code. */
    public final int at;
    private final ByteBuffer code;
    private final boolean wide;
    private final int exact;

    /** @throws IllegalArgumentException for an instruction that is obsolete or unknown */
    public Instruction(ClassOutline outline, ByteBuffer code, int at) {
        this.code = code;
        this.at = at;
        wide = (code.get(at) & 0xFF) == Opcodes.WIDE;
        exact = code.get(wide ? at + 1 : at) & 0xFF;
        if (exact >= LENGTHS.length() || LENGTHS.charAt(exact) == '0') {
            throw new IllegalArgumentException("opcode " + exact);
        }
        boolean isShortLoad = exact > Opcodes.ALOAD && exact < Opcodes.IALOAD;
        boolean isShortStore = exact > Opcodes.ASTORE && exact < Opcodes.IASTORE;
        opcode = isShortLoad ? Opcodes.ILOAD + (exact - Opcodes.ALOAD - 1) / 4
                : isShortStore ? Opcodes.ISTORE + (exact - Opcodes.ASTORE - 1) / 4 : exact;
        member = opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.INVOKEDYNAMIC ? outline.member(constant()) : null;
    }

    /** The local variable that it loads, stores or increments. */
    public int variable() {
        if (opcode != exact) {
            return (exact - (opcode <= Opcodes.ALOAD ? Opcodes.ALOAD : Opcodes.ASTORE) - 1) % 4;
        }
        return wide ? code.getChar(at + 2) : code.get(at + 1) & 0xFF;
    }

    /** The index in the constant pool of its {@link #member}, class or constant. */
    public int constant() {
        return opcode == Opcodes.LDC ? code.get(at + 1) & 0xFF : code.getChar(at + 1);
    }

    /** The number that it pushes or adds, the code of a new array's elements, or that array's dimensions. */
    public int immediate() {
        switch (opcode) {
            case Opcodes.SIPUSH: return code.getShort(at + 1);
            case Opcodes.IINC: return wide ? code.getShort(at + 4) : code.get(at + 2);
            case Opcodes.MULTIANEWARRAY: return code.get(at + 3) & 0xFF;
            default: return code.get(at + 1);
        }
    }

    /** For a switch, the position among its {@link #successors} of the one for a key. */
    public int caseOf(int key) {
        int table = at + 4 & ~3;
        if (opcode == Opcodes.TABLESWITCH) {
            int low = code.getInt(table + 4);
            return key < low || key > code.getInt(table + 8) ? 0 : key - low + 1;
        }
        for (int index = code.getInt(table + 4); index > 0; index--) {
            if (code.getInt(table + 8 * index) == key) {
                return index;
            }
        }
        return 0;
    }

    public int pops() {
        if (member == null) {
            return opcode == Opcodes.MULTIANEWARRAY ? code.get(at + 3) & 0xFF : POPS.charAt(opcode) - '0';
        }
        int operands = isCall() ? member.parameterSlots() : isFieldStore() ? member.valueSlots() : 0;
        return POPS.charAt(opcode) - '0' + operands;
    }

    public int pushes() {
        return member == null || isFieldStore() ? PUSHES.charAt(opcode) - '0' : member.valueSlots();
    }

    public boolean isFieldStore() {
        return opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC;
    }

    public boolean isCall() {
        return opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEDYNAMIC;
    }

    public boolean isVirtualCall() {
        return opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
    }

    /** The offset just after it. */
    public int end() {
        int table = at + 4 & ~3;
        if (opcode == Opcodes.TABLESWITCH) {
            return table + 12 + 4 * (code.getInt(table + 8) - code.getInt(table + 4) + 1);
        }
        if (opcode == Opcodes.LOOKUPSWITCH) {
            return table + 8 + 8 * code.getInt(table + 4);
        }
        return at + (LENGTHS.charAt(exact) - '0') * (wide ? 2 : 1);
    }

    /** Where the instructions start that may come next, exception handlers aside. */
    public int[] successors() {
        int next = end();
        if (opcode == Opcodes.GOTO || opcode == Opcodes.GOTO_W) {
            return new int[] {at + (opcode == Opcodes.GOTO ? code.getShort(at + 1) : code.getInt(at + 1))};
        }
        if (opcode >= Opcodes.IFEQ && opcode < Opcodes.GOTO || opcode >= Opcodes.IFNULL) {
            return new int[] {next, at + code.getShort(at + 1)};
        }
        if (opcode == Opcodes.TABLESWITCH || opcode == Opcodes.LOOKUPSWITCH) {
            return cases(at + 4 & ~3);
        }
        boolean ends = opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN || opcode == Opcodes.ATHROW;
        return ends ? new int[0] : new int[] {next};
    }

    private int[] cases(int table) {
        boolean dense = opcode == Opcodes.TABLESWITCH;
        int count = dense ? code.getInt(table + 8) - code.getInt(table + 4) + 1 : code.getInt(table + 4);
        int[] targets = new int[Math.min(count, code.limit()) + 1];
        targets[0] = at + code.getInt(table);
        for (int index = 1; index < targets.length; index++) {
            targets[index] = at + code.getInt(table + 12 + (index - 1) * (dense ? 4 : 8));
        }
        return targets;
    }
}
