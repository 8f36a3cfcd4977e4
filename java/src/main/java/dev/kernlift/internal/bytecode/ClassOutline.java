package dev.kernlift.internal.bytecode;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What Kernlift's Java code must know of a class file: its constants, and its methods' code. The Java executors cannot
 * ask the translator, since they also run where the native library does not. A batch interprets that code.
 *
 * <p>The commands {@code check} and {@code explain} also use it, to find kernels among classes that are not loaded.
 */
public final class ClassOutline {
    private static final int UTF8 = 1;
    private static final int INTEGER = 3;
    private static final int FLOAT = 4;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int METHOD_HANDLE = 15;
    private static final int METHOD_TYPE = 16;
    private static final int DYNAMIC = 17;
    private static final int CALL_SITE = 18;
    /** The bytes that follow each tag of the constant pool; 0 for those that are not fixed or not known. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final int[] tags;
    /** For a text, how far it starts from the end of the file. A long has its high half in the entry after. */
    private final int[] operands;
    private final String[] texts;
    private final int access;
    private final String className;
    private final String superName;
    /** The methods' code attributes, by {@link Member#signature}. */
    private final Map<String, byte[]> code = new HashMap<>();
    private final Map<String, Integer> methodAccess = new HashMap<>();
    /** For each bootstrap method, its handle and then its arguments. */
    private int[][] bootstraps = {};
    private String sourceFile;

    /** What an entry of the constant pool stands for, where an instruction or a bootstrap method can load it. */
    public enum Kind { LITERAL, CLASS, METHOD_TYPE, METHOD_HANDLE, DYNAMIC }

    private ClassOutline(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        in.readLong();
        int count = in.readUnsignedShort();
        tags = new int[count];
        operands = new int[count];
        texts = new String[count];
        readConstants(in);
        access = in.readUnsignedShort();
        className = texts[operands[in.readUnsignedShort()]];
        superName = texts[operands[in.readUnsignedShort()]];
        in.skipBytes(2 * in.readUnsignedShort());
        readMembers(in);
        readMembers(in);
        Map<String, byte[]> attributes = readAttributes(in);
        if (attributes.containsKey("BootstrapMethods")) {
            readBootstraps(attributes.get("BootstrapMethods"));
        }
        if (attributes.containsKey("SourceFile")) {
            sourceFile = texts[ByteBuffer.wrap(attributes.get("SourceFile")).getChar()];
        }
    }

    /** The outline of a class's file, or null if its loader has none that can be understood. */
    public static ClassOutline of(Class<?> type) {
        return read(type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class"));
    }

    /** As {@link #of(Class)}, for a class that is not loaded, by its name with slashes. */
    public static ClassOutline of(String name, ClassLoader files) {
        return read(files.getResourceAsStream(name + ".class"));
    }

    /** As {@link #of(Class)}, for the bytes of a file. */
    public static ClassOutline of(byte[] bytes) {
        return read(new ByteArrayInputStream(bytes));
    }

    /** A class file with every occurrence of one text in its names and strings replaced. */
    public static byte[] replaceTexts(byte[] bytes, String from, String to) throws IOException {
        ClassOutline outline = new ClassOutline(bytes);
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(result);
        int copied = 0;
        for (int index = 1; index < outline.tags.length; index++) {
            if (outline.tags[index] == UTF8) {
                int start = bytes.length - outline.operands[index];
                out.write(bytes, copied, start - copied);
                out.writeUTF(outline.texts[index].replace(from, to));
                copied = start + 2 + ((bytes[start] & 0xFF) << 8 | bytes[start + 1] & 0xFF);
            }
        }
        out.write(bytes, copied, bytes.length - copied);
        return result.toByteArray();
    }

    private static ClassOutline read(InputStream file) {
        try (InputStream in = file) {
            return in == null ? null : new ClassOutline(in.readAllBytes());
        } catch (IOException | IndexOutOfBoundsException | BufferUnderflowException
                | IllegalArgumentException unreadable) {
            return null;
        }
    }

    /** With slashes. */
    public String className() {
        return className;
    }

    /** With slashes; null for {@code Object}. */
    public String superName() {
        return superName;
    }

    public boolean isAbstract() {
        return Modifier.isAbstract(access);
    }

    /** The classes that the constant pool names, with slashes. */
    public List<String> classNames() {
        List<String> names = new ArrayList<>();
        for (int index = 1; index < tags.length; index++) {
            if (tags[index] == CLASS) {
                names.add(textOf(index));
            }
        }
        return names;
    }

    /** Whether one of some names occurs in the class. */
    public boolean mentionsAny(List<String> names) {
        for (String text : texts) {
            if (text != null && names.contains(text)) {
                return true;
            }
        }
        return false;
    }

    /** Whether one of some classes, named with slashes, occurs in the class by itself or in a descriptor. */
    public boolean mentionsAnyType(List<String> names) {
        for (String text : texts) {
            if (text != null && (names.contains(text) || Member.describesAny(text, names))) {
                return true;
            }
        }
        return false;
    }

    /** The code attribute of a method, whichever class names it; null if this class has none. */
    public byte[] codeOf(Member method) {
        return code.get(method.signature());
    }

    /** The modifiers of a method that has code. */
    public int accessOf(Member method) {
        return methodAccess.get(method.signature());
    }

    /**
     * The code attributes of the methods that may call, or make a lambda of, a method of some name. Bytes that look
     * like a call count as one, so the answer may be too large but never too small.
     */
    public List<byte[]> callersOf(String callee) {
        List<byte[]> callers = new ArrayList<>();
        for (byte[] bytes : code.values()) {
            for (Member call : possibleCalls(bytes)) {
                if (call.name.equals(callee)) {
                    callers.add(bytes);
                    break;
                }
            }
        }
        return callers;
    }

    /** The methods that the call site at an index of the constant pool makes a lambda of. */
    public List<Member> targetsOf(int callSite) {
        List<Member> targets = new ArrayList<>();
        int[] bootstrap = bootstrapOf(callSite);
        for (int position = 1; position < bootstrap.length; position++) {
            int argument = bootstrap[position];
            if (tags[argument] == METHOD_HANDLE && tags[operands[argument] & 0xFFFF] != FIELD) {
                targets.add(member(argument));
            }
        }
        return targets;
    }

    /** The bodies of this class's lambdas that implement a method of an interface. */
    public List<Member> lambdasFor(Member method) {
        List<Member> bodies = new ArrayList<>();
        for (int index = 1; index < tags.length; index++) {
            Member site = tags[index] == CALL_SITE ? member(index) : null;
            if (site != null && site.name.equals(method.name) && site.descriptor.endsWith(")L" + method.owner + ";")) {
                bodies.addAll(targetsOf(index));
            }
        }
        return bodies;
    }

    private List<Member> possibleCalls(byte[] bytes) {
        List<Member> calls = new ArrayList<>();
        for (int at = 0; at + 2 < bytes.length; at++) {
            int opcode = bytes[at] & 0xFF;
            int index = (bytes[at + 1] & 0xFF) << 8 | bytes[at + 2] & 0xFF;
            int tag = index < tags.length ? tags[index] : 0;
            if (opcode == Opcodes.INVOKEDYNAMIC && tag == CALL_SITE) {
                calls.addAll(targetsOf(index));
            } else if (opcode >= Opcodes.INVOKEVIRTUAL && opcode < Opcodes.INVOKEDYNAMIC
                    && (tag == METHOD || tag == INTERFACE_METHOD)) {
                calls.add(member(index));
            }
        }
        return calls;
    }

    /** Null if the class does not say. */
    public String sourceFile() {
        return sourceFile;
    }

    public Kind kindOf(int index) {
        int tag = tags[index];
        return tag == CLASS ? Kind.CLASS : tag == METHOD_TYPE ? Kind.METHOD_TYPE
                : tag == METHOD_HANDLE ? Kind.METHOD_HANDLE : tag == DYNAMIC ? Kind.DYNAMIC : Kind.LITERAL;
    }

    /** The boxed number or the string at an index of the constant pool. */
    public Object literal(int index) {
        int low = operands[index];
        switch (tags[index]) {
            case INTEGER: return low;
            case FLOAT: return Float.intBitsToFloat(low);
            case STRING: return textOf(index).intern();
            default:
                long bits = (long) operands[index + 1] << Integer.SIZE | Integer.toUnsignedLong(low);
                return tags[index] == LONG ? (Object) bits : (Object) Double.longBitsToDouble(bits);
        }
    }

    /** The name of a class, the descriptor of a method type, or a string. */
    public String textOf(int index) {
        return texts[operands[index]];
    }

    /** The text that the constant pool has at an index. */
    String text(int index) {
        return texts[index];
    }

    /** The kind of a method handle, as {@link java.lang.invoke.MethodHandleInfo} numbers them. */
    public int referenceKind(int handle) {
        return operands[handle] >>> 16;
    }

    /** For a call site or a dynamic constant, the indices of its bootstrap method's handle and of its arguments. */
    public int[] bootstrapOf(int index) {
        int bootstrap = operands[index] >>> 16;
        return bootstrap < bootstraps.length ? bootstraps[bootstrap] : new int[0];
    }

    /** The field, method, call site or dynamic constant at an index of the constant pool, or behind a handle there. */
    public Member member(int index) {
        if (tags[index] == METHOD_HANDLE) {
            return member(operands[index] & 0xFFFF);
        }
        String owner = tags[index] == CALL_SITE || tags[index] == DYNAMIC ? null
                : texts[operands[operands[index] >>> 16]];
        int nameAndType = operands[operands[index] & 0xFFFF];
        return new Member(owner, texts[nameAndType >>> 16], texts[nameAndType & 0xFFFF]);
    }

    private void readConstants(DataInputStream in) throws IOException {
        int index = 1;
        while (index < tags.length) {
            int tag = in.readUnsignedByte();
            int size = tag < SIZES.length ? SIZES[tag] : 0;
            if (tag == UTF8) {
                operands[index] = in.available();
                texts[index] = in.readUTF();
            } else if (size == 0) {
                throw new IOException("unknown constant tag " + tag);
            }
            if (size == Long.BYTES) {
                operands[index + 1] = in.readInt();
                size -= Integer.BYTES;
            }
            for (int i = 0; i < size; i++) {
                operands[index] = operands[index] << 8 | in.readUnsignedByte();
            }
            tags[index] = tag;
            index += tag == LONG || tag == DOUBLE ? 2 : 1;
        }
    }

    private void readMembers(DataInputStream in) throws IOException {
        for (int members = in.readUnsignedShort(); members > 0; members--) {
            int modifiers = in.readUnsignedShort();
            String signature = texts[in.readUnsignedShort()] + texts[in.readUnsignedShort()];
            byte[] attribute = readAttributes(in).get("Code");
            if (attribute != null) {
                code.put(signature, attribute);
                methodAccess.put(signature, modifiers);
            }
        }
    }

    private void readBootstraps(byte[] attribute) {
        ByteBuffer table = ByteBuffer.wrap(attribute);
        bootstraps = new int[table.getChar()][];
        for (int method = 0; method < bootstraps.length; method++) {
            int handle = table.getChar();
            bootstraps[method] = new int[1 + table.getChar()];
            bootstraps[method][0] = handle;
            for (int argument = 1; argument < bootstraps[method].length; argument++) {
                bootstraps[method][argument] = table.getChar();
            }
        }
    }

    private Map<String, byte[]> readAttributes(DataInputStream in) throws IOException {
        Map<String, byte[]> attributes = new HashMap<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            attributes.put(texts[in.readUnsignedShort()], in.readNBytes(in.readInt()));
        }
        return attributes;
    }
}
