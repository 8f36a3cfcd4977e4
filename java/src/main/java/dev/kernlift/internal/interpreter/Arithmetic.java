package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Opcodes;

/** The instructions from {@code iadd} to {@code dcmpg}, but for {@code iinc}. */
final class Arithmetic {
    private static final String TYPES = "IJFD";
    /** For each conversion from {@code i2l} to {@code d2f}. */
    private static final String SOURCES = "IIIJJJFFFDDD";
    private static final String RESULTS = "JFDIFDIJDIJF";
    private static final String[] OPERATIONS = {"add", "sub", "mul", "div", "rem", "neg"};

    private Arithmetic() {
    }

    /** The result of the frame's instruction. */
    static long evaluate(Frame frame) {
        int opcode = frame.op.opcode;
        int slot = frame.operands();
        long left = frame.bits[slot];
        if (opcode < Opcodes.ISHL) {
            char type = typeOf(opcode);
            long right = opcode < Opcodes.INEG ? frame.bits[slot + Values.slotsOf(type)] : 0;
            int operation = opcode - (opcode - Opcodes.IADD) % TYPES.length();
            return type == 'I' ? (int) ofLongs(operation, left, right) : type == 'J' ? ofLongs(operation, left, right)
                    : type == 'F' ? bitsOf(ofFloats(operation, asFloat(left), asFloat(right)))
                    : bitsOf(ofDoubles(operation, asDouble(left), asDouble(right)));
        }
        if (opcode < Opcodes.IINC) {
            boolean isLong = opcode % 2 == 1;
            return ofBits(isLong ? opcode - 1 : opcode, isLong, left, frame.bits[slot + (isLong ? 2 : 1)]);
        }
        return opcode < Opcodes.LCMP ? convert(opcode, left)
                : compare(opcode, left, frame.bits[slot + frame.op.pops / 2]);
    }

    /** The name that {@link Host#combine} has for an instruction, or null. */
    static String operationOf(int opcode) {
        if (opcode >= Opcodes.IADD && opcode < Opcodes.ISHL) {
            return OPERATIONS[(opcode - Opcodes.IADD) / TYPES.length()];
        }
        return opcode == Opcodes.L2D || opcode == Opcodes.F2D || opcode == Opcodes.D2F ? "convert" : null;
    }

    /** For an instruction that has such a name, the types of its operands. */
    static char[] operandsOf(int opcode) {
        char type = opcode < Opcodes.ISHL ? typeOf(opcode) : SOURCES.charAt(opcode - Opcodes.I2L);
        return opcode < Opcodes.INEG ? new char[] {type, type} : new char[] {type};
    }

    /** The same for its result. */
    static char typeOf(int opcode) {
        return opcode < Opcodes.ISHL
                ? TYPES.charAt((opcode - Opcodes.IADD) % TYPES.length()) : RESULTS.charAt(opcode - Opcodes.I2L);
    }

    /** The low half of the result is also that for ints. */
    private static long ofLongs(int operation, long left, long right) {
        switch (operation) {
            case Opcodes.IADD: return left + right;
            case Opcodes.ISUB: return left - right;
            case Opcodes.IMUL: return left * right;
            case Opcodes.IDIV: return left / nonZero(right);
            case Opcodes.IREM: return left % nonZero(right);
            default: return -left;
        }
    }

    /** Compiled code may throw one exception for all, which has no stack trace. */
    private static long nonZero(long divisor) {
        if (divisor == 0) {
            throw new ArithmeticException("/ by zero");
        }
        return divisor;
    }

    private static float ofFloats(int operation, float left, float right) {
        switch (operation) {
            case Opcodes.IADD: return left + right;
            case Opcodes.ISUB: return left - right;
            case Opcodes.IMUL: return left * right;
            case Opcodes.IDIV: return left / right;
            case Opcodes.IREM: return left % right;
            default: return -left;
        }
    }

    private static double ofDoubles(int operation, double left, double right) {
        switch (operation) {
            case Opcodes.IADD: return left + right;
            case Opcodes.ISUB: return left - right;
            case Opcodes.IMUL: return left * right;
            case Opcodes.IDIV: return left / right;
            case Opcodes.IREM: return left % right;
            default: return -left;
        }
    }

    private static long ofBits(int operation, boolean isLong, long left, long right) {
        switch (operation) {
            case Opcodes.ISHL: return isLong ? left << right : (int) left << right;
            case Opcodes.ISHR: return isLong ? left >> right : (int) left >> right;
            case Opcodes.IUSHR: return isLong ? left >>> right : (int) left >>> right;
            case Opcodes.IAND: return left & right;
            case Opcodes.IOR: return left | right;
            default: return left ^ right;
        }
    }

    private static long convert(int opcode, long bits) {
        if (opcode >= Opcodes.I2B) {
            return opcode == Opcodes.I2B ? (byte) bits : opcode == Opcodes.I2C ? (long) (char) bits : (short) bits;
        }
        char source = SOURCES.charAt(opcode - Opcodes.I2L);
        boolean isInteger = source == 'I' || source == 'J';
        double real = source == 'F' ? asFloat(bits) : asDouble(bits);
        switch (typeOf(opcode)) {
            case 'I': return isInteger ? (int) bits : (int) real;
            case 'J': return isInteger ? bits : (long) real;
            case 'F': return bitsOf(isInteger ? (float) bits : (float) real);
            default: return bitsOf(isInteger ? (double) bits : real);
        }
    }

    private static int compare(int opcode, long leftBits, long rightBits) {
        if (opcode == Opcodes.LCMP) {
            return Long.signum(Long.compare(leftBits, rightBits));
        }
        double left = opcode < Opcodes.DCMPL ? asFloat(leftBits) : asDouble(leftBits);
        double right = opcode < Opcodes.DCMPL ? asFloat(rightBits) : asDouble(rightBits);
        int unordered = opcode == Opcodes.FCMPG || opcode == Opcodes.DCMPG ? 1 : -1;
        return left > right ? 1 : left == right ? 0 : left < right ? -1 : unordered;
    }

    private static float asFloat(long bits) {
        return Float.intBitsToFloat((int) bits);
    }

    private static double asDouble(long bits) {
        return Double.longBitsToDouble(bits);
    }

    private static long bitsOf(float value) {
        return Float.floatToRawIntBits(value);
    }

    private static long bitsOf(double value) {
        return Double.doubleToRawLongBits(value);
    }
}
