package dev.kernlift.internal.executor;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The little that the Java executors must know of a class file: the names in it, and its methods' code. They cannot
 * ask the translator, since they also run where the native library does not.
 *
 * <p>The commands {@code check} and {@code explain} also use it, to find kernels among classes that are not loaded.
 */
public final class ClassOutline {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int METHOD_HANDLE = 15;
    private static final int CALL_SITE = 18;
    /** The bytes that follow each tag of the constant pool; 0 for those that are not fixed or not known. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final int[] tags;
    /** For a text, how far it starts from the end of the file. */
    private final int[] operands;
    private final String[] texts;
    private final int access;
    private final String className;
    private final String superName;
    /** The methods' code attributes, by {@link Member#signature}. */
    private final Map<String, byte[]> code = new HashMap<>();
    private final Map<String, Integer> methodAccess = new HashMap<>();
    private final int[][] bootstrapArguments;

    /** A field or method, by the class through which it is named. A lambda's call site has no such class. */
    static final class Member {
        final String owner;
        final String name;
        private final String descriptor;

        Member(String owner, String name, String descriptor) {
            this.owner = owner;
            this.name = name;
            this.descriptor = descriptor;
        }

        static Member of(Method method) {
            MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            return new Member(null, method.getName(), type.toMethodDescriptorString());
        }

        /** What tells a method from the others of its class. */
        String signature() {
            return name + descriptor;
        }

        /** Whether a field has this type. A shrinker may give fields of different types one name. */
        boolean holds(Class<?> type) {
            return MethodType.methodType(type).toMethodDescriptorString().equals("()" + descriptor);
        }

        /** Whether a method has a parameter of one of some classes. */
        boolean takesAny(List<String> classNames) {
            return describesAny(descriptor.substring(0, descriptor.indexOf(')')), classNames);
        }

        /** The stack slots of a field's value or a method's result. */
        int valueSlots() {
            return slots(descriptor.charAt(descriptor.indexOf(')') + 1));
        }

        /** The stack slots of a method's arguments, without the receiver. */
        int parameterSlots() {
            int count = 0;
            for (int at = 1; descriptor.charAt(at) != ')'; at++) {
                count += slots(descriptor.charAt(at));
                while (descriptor.charAt(at) == '[') {
                    at++;
                }
                at = descriptor.charAt(at) == 'L' ? descriptor.indexOf(';', at) : at;
            }
            return count;
        }

        /** Whether a method takes only primitives and gives one. */
        boolean isOfNumbers() {
            return !descriptor.contains("[") && !descriptor.contains(";") && valueSlots() > 0;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Member && Objects.equals(owner, ((Member) other).owner)
                    && signature().equals(((Member) other).signature());
        }

        @Override
        public int hashCode() {
            return name.hashCode();
        }

        private static int slots(char type) {
            return type == 'V' ? 0 : type == 'J' || type == 'D' ? 2 : 1;
        }
    }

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
        bootstrapArguments = readBootstrapArguments(in);
    }

    /** The outline of a class's file, or null if its loader has none that can be understood. */
    static ClassOutline of(Class<?> type) {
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
        } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException unreadable) {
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
    boolean mentionsAnyType(List<String> names) {
        for (String text : texts) {
            if (text != null && (names.contains(text) || describesAny(text, names))) {
                return true;
            }
        }
        return false;
    }

    /** The code attribute of a method, whichever class names it; null if this class has none. */
    byte[] codeOf(Member method) {
        return code.get(method.signature());
    }

    /** The modifiers of a method that has code. */
    int accessOf(Member method) {
        return methodAccess.get(method.signature());
    }

    /**
     * The code attributes of the methods that may call, or make a lambda of, a method of some name. Bytes that look
     * like a call count as one, so the answer may be too large but never too small.
     */
    List<byte[]> callersOf(String callee) {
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
    List<Member> targetsOf(int callSite) {
        List<Member> targets = new ArrayList<>();
        int bootstrap = operands[callSite] >>> 16;
        for (int argument : bootstrap < bootstrapArguments.length ? bootstrapArguments[bootstrap] : new int[0]) {
            int target = operands[argument] & 0xFFFF;
            if (tags[argument] == METHOD_HANDLE && tags[target] != FIELD) {
                targets.add(member(target));
            }
        }
        return targets;
    }

    /** The bodies of this class's lambdas that implement a method of an interface. */
    List<Member> lambdasFor(Member method) {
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
            if (opcode == Instruction.INVOKEDYNAMIC && tag == CALL_SITE) {
                calls.addAll(targetsOf(index));
            } else if (opcode >= Instruction.INVOKEVIRTUAL && opcode < Instruction.INVOKEDYNAMIC
                    && (tag == METHOD || tag == INTERFACE_METHOD)) {
                calls.add(member(index));
            }
        }
        return calls;
    }

    private static boolean describesAny(String descriptor, List<String> classNames) {
        for (String name : classNames) {
            int at = descriptor.indexOf(name);
            if (at > 0 && descriptor.charAt(at - 1) == 'L' && descriptor.startsWith(";", at + name.length())) {
                return true;
            }
        }
        return false;
    }

    /** The field, method or call site at an index of the constant pool. */
    Member member(int index) {
        String owner = tags[index] == CALL_SITE ? null : texts[operands[operands[index] >>> 16]];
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
            byte[] attribute = readAttribute(in, "Code");
            if (attribute != null) {
                code.put(signature, attribute);
                methodAccess.put(signature, modifiers);
            }
        }
    }

    private int[][] readBootstrapArguments(DataInputStream in) throws IOException {
        byte[] attribute = readAttribute(in, "BootstrapMethods");
        if (attribute == null) {
            return new int[0][];
        }
        DataInputStream table = new DataInputStream(new ByteArrayInputStream(attribute));
        int[][] all = new int[table.readUnsignedShort()][];
        for (int method = 0; method < all.length; method++) {
            table.skipBytes(2);
            all[method] = new int[table.readUnsignedShort()];
            for (int argument = 0; argument < all[method].length; argument++) {
                all[method][argument] = table.readUnsignedShort();
            }
        }
        return all;
    }

    /** Reads a table of attributes, and gives the one of some name, or null. */
    private byte[] readAttribute(DataInputStream in, String name) throws IOException {
        byte[] wanted = null;
        for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
            boolean isWanted = name.equals(texts[in.readUnsignedShort()]);
            byte[] attribute = in.readNBytes(in.readInt());
            wanted = isWanted ? attribute : wanted;
        }
        return wanted;
    }
}
