package dev.kernlift.internal.executor;

import java.nio.ByteBuffer;

/** One instruction of a method, decoded as far as the analyses here need. The stack is counted in slots. */
final class Instruction {
    static final int ICONST_0 = 3;
    static final int ICONST_5 = 8;
    static final int ILOAD = 21;
    static final int ALOAD = 25;
    static final int IALOAD = 46;
    static final int AALOAD = 50;
    static final int SALOAD = 53;
    static final int ISTORE = 54;
    static final int ASTORE = 58;
    static final int IASTORE = 79;
    static final int SASTORE = 86;
    static final int DUP = 89;
    static final int SWAP = 95;
    static final int IADD = 96;
    static final int IMUL = 104;
    static final int ISHL = 120;
    static final int IINC = 132;
    static final int IRETURN = 172;
    static final int RETURN = 177;
    static final int GETSTATIC = 178;
    static final int PUTSTATIC = 179;
    static final int GETFIELD = 180;
    static final int PUTFIELD = 181;
    static final int INVOKEVIRTUAL = 182;
    static final int INVOKESPECIAL = 183;
    static final int INVOKESTATIC = 184;
    static final int INVOKEINTERFACE = 185;
    static final int INVOKEDYNAMIC = 186;
    static final int MONITORENTER = 194;
    private static final int IFEQ = 153;
    private static final int GOTO = 167;
    private static final int TABLESWITCH = 170;
    private static final int LOOKUPSWITCH = 171;
    private static final int ATHROW = 191;
    private static final int WIDE = 196;
    private static final int MULTIANEWARRAY = 197;
    private static final int IFNULL = 198;
    private static final int GOTO_W = 200;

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
    final int opcode;
    /** The field or method that it names, or null. */
    final ClassOutline.Member member;
    /** Its offset in the code. */
    final int at;
    private final ByteBuffer code;
    private final boolean wide;
    private final int exact;

    /** @throws IllegalArgumentException for an instruction that is obsolete or unknown */
    Instruction(ClassOutline outline, ByteBuffer code, int at) {
        this.code = code;
        this.at = at;
        wide = (code.get(at) & 0xFF) == WIDE;
        exact = code.get(wide ? at + 1 : at) & 0xFF;
        if (exact >= LENGTHS.length() || LENGTHS.charAt(exact) == '0') {
            throw new IllegalArgumentException("opcode " + exact);
        }
        opcode = exact > ALOAD && exact < IALOAD ? ILOAD + (exact - ALOAD - 1) / 4
                : exact > ASTORE && exact < IASTORE ? ISTORE + (exact - ASTORE - 1) / 4 : exact;
        member = opcode >= GETSTATIC && opcode <= INVOKEDYNAMIC ? outline.member(constant()) : null;
    }

    /** The local variable that it loads, stores or increments. */
    int variable() {
        if (opcode != exact) {
            return (exact - (opcode <= ALOAD ? ALOAD : ASTORE) - 1) % 4;
        }
        return wide ? code.getChar(at + 2) : code.get(at + 1) & 0xFF;
    }

    /** The index in the constant pool of its {@link #member}. */
    int constant() {
        return code.getChar(at + 1);
    }

    int pops() {
        if (member == null) {
            return opcode == MULTIANEWARRAY ? code.get(at + 3) & 0xFF : POPS.charAt(opcode) - '0';
        }
        int operands = opcode >= INVOKEVIRTUAL ? member.parameterSlots() : isFieldStore() ? member.valueSlots() : 0;
        return POPS.charAt(opcode) - '0' + operands;
    }

    int pushes() {
        return member == null || isFieldStore() ? PUSHES.charAt(opcode) - '0' : member.valueSlots();
    }

    boolean isFieldStore() {
        return opcode == PUTFIELD || opcode == PUTSTATIC;
    }

    boolean isCall() {
        return opcode >= INVOKEVIRTUAL && opcode <= INVOKEDYNAMIC;
    }

    boolean isVirtualCall() {
        return opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE;
    }

    /** The offset just after it. */
    int end() {
        int table = at + 4 & ~3;
        if (opcode == TABLESWITCH) {
            return table + 12 + 4 * (code.getInt(table + 8) - code.getInt(table + 4) + 1);
        }
        if (opcode == LOOKUPSWITCH) {
            return table + 8 + 8 * code.getInt(table + 4);
        }
        return at + (LENGTHS.charAt(exact) - '0') * (wide ? 2 : 1);
    }

    /** Where the instructions start that may come next, exception handlers aside. */
    int[] successors() {
        int next = end();
        if (opcode == GOTO || opcode == GOTO_W) {
            return new int[] {at + (opcode == GOTO ? code.getShort(at + 1) : code.getInt(at + 1))};
        }
        if (opcode >= IFEQ && opcode < GOTO || opcode >= IFNULL) {
            return new int[] {next, at + code.getShort(at + 1)};
        }
        if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            return cases(at + 4 & ~3);
        }
        return opcode >= IRETURN && opcode <= RETURN || opcode == ATHROW ? new int[0] : new int[] {next};
    }

    private int[] cases(int table) {
        boolean dense = opcode == TABLESWITCH;
        int count = dense ? code.getInt(table + 8) - code.getInt(table + 4) + 1 : code.getInt(table + 4);
        int[] targets = new int[Math.min(count, code.limit()) + 1];
        targets[0] = at + code.getInt(table);
        for (int index = 1; index < targets.length; index++) {
            targets[index] = at + code.getInt(table + 12 + (index - 1) * (dense ? 4 : 8));
        }
        return targets;
    }
}
