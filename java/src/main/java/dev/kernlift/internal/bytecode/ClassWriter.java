package dev.kernlift.internal.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;

/** Writes the file of a synthetic class with one interface, some fields, and methods that have no branch. */
public final class ClassWriter {
    private static final int MAGIC = 0xCAFEBABE;
    private static final int JAVA_11 = 55;
    private static final int SYNTHETIC = 0x1000;
    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int NAME_AND_TYPE = 12;
    /** A method has at most 255 slots of arguments, and its own receiver and a value beside them. */
    private static final int SLOTS = 260;

    private final Bytes constants = new Bytes();
    private final Bytes fields = new Bytes();
    private final Bytes methods = new Bytes();
    private int constantCount = 1;
    private int fieldCount;
    private int methodCount;

    private static class Bytes extends ByteArrayOutputStream {
        void shorts(int... values) {
            for (int value : values) {
                write(value >> Byte.SIZE);
                write(value);
            }
        }
    }

    /** The instructions of one method. */
    public final class Code {
        private final Bytes bytes = new Bytes();

        /** An instruction with no operand. */
        public Code add(int opcode) {
            bytes.write(opcode);
            return this;
        }

        /** Loads a variable whose type has this descriptor. */
        public Code load(String descriptor, int slot) {
            return add(Opcodes.ILOAD + familyOf(descriptor)).add(slot);
        }

        /** Returns a value whose type has this descriptor, or none for {@code V}. */
        public Code end(String descriptor) {
            return add("V".equals(descriptor) ? Opcodes.RETURN : Opcodes.IRETURN + familyOf(descriptor));
        }

        /** An instruction that names a field or a method. */
        public Code add(int opcode, Member member) {
            int tag = opcode <= Opcodes.PUTFIELD ? FIELD
                    : opcode == Opcodes.INVOKEINTERFACE ? INTERFACE_METHOD : METHOD;
            add(opcode).bytes.shorts(constant(tag, constant(CLASS, text(member.owner)),
                    constant(NAME_AND_TYPE, text(member.name), text(member.descriptor))));
            return opcode == Opcodes.INVOKEINTERFACE ? add(member.parameterSlots() + 1).add(0) : this;
        }
    }

    public void addField(Member field) {
        fields.shorts(Modifier.PRIVATE | Modifier.FINAL, text(field.name), text(field.descriptor), 0);
        fieldCount++;
    }

    public Code newCode() {
        return new Code();
    }

    /** Adds a public method. */
    public void addMethod(Member method, Code code) {
        int length = code.bytes.size();
        methods.shorts(Modifier.PUBLIC, text(method.name), text(method.descriptor), 1);
        methods.shorts(text("Code"), 0, length + 6 * Short.BYTES, SLOTS, SLOTS, 0, length);
        methods.writeBytes(code.bytes.toByteArray());
        methods.shorts(0, 0);
        methodCount++;
    }

    /** The names have slashes. */
    public byte[] finish(String name, String implemented) {
        Bytes rest = new Bytes();
        rest.shorts(Modifier.FINAL | SYNTHETIC, constant(CLASS, text(name)), constant(CLASS, text("java/lang/Object")),
                1, constant(CLASS, text(implemented)), fieldCount);
        rest.writeBytes(fields.toByteArray());
        rest.shorts(methodCount);
        rest.writeBytes(methods.toByteArray());
        rest.shorts(0);
        Bytes file = new Bytes();
        file.shorts(MAGIC >>> Short.SIZE, MAGIC, 0, JAVA_11, constantCount);
        file.writeBytes(constants.toByteArray());
        file.writeBytes(rest.toByteArray());
        return file.toByteArray();
    }

    /** The position of a type's instruction in a family that starts with the one for ints. */
    private static int familyOf(String descriptor) {
        char letter = descriptor.charAt(0);
        return letter == 'L' || letter == '[' ? 4 : Math.max(0, "IJFD".indexOf(letter));
    }

    private int text(String text) {
        constants.write(UTF8);
        try {
            new DataOutputStream(constants).writeUTF(text);
        } catch (IOException tooLong) {
            throw new UncheckedIOException(tooLong);
        }
        return constantCount++;
    }

    private int constant(int tag, int... operands) {
        constants.write(tag);
        constants.shorts(operands);
        return constantCount++;
    }
}
