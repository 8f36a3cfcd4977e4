package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.base.NativeLibrary;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.List;

/** What bytecode may do and Java source may not. Classes and fields are reached with no check of access. */
public final class Jvm {
    /** Null where the JVM does not allow all of this. */
    public static final MethodHandles.Lookup TRUSTED = NativeLibrary.isLoaded() ? trustedLookup() : null;

    private Jvm() {
    }

    /** Whether code can be interpreted in this JVM. */
    public static boolean isSuitable() {
        return TRUSTED != null;
    }

    /** An object whose constructor has not run, with these bits in these primitive fields of its class's own. */
    public static Object assemble(Class<?> type, List<Field> fields, long[] bits) {
        Object made = allocate(type);
        for (int index = 0; index < bits.length; index++) {
            Field field = fields.get(index);
            String descriptor = MethodType.methodType(field.getType()).toMethodDescriptorString().substring(2);
            setBits(made, fieldId(type, field.getName(), descriptor, false), descriptor.charAt(0), false, bits[index]);
        }
        return made;
    }

    /** An object whose constructor has not run. */
    static native Object allocate(Class<?> type);

    /** Needs: {@link #isSuitable}. */
    public static native boolean isInitialised(Class<?> type);

    /** It initialises the class. */
    static native long fieldId(Class<?> owner, String name, String descriptor, boolean isStatic);

    // The holder of a static field is its class. The type is a descriptor's letter.

    static native long getBits(Object holder, long id, char type, boolean isStatic);

    static native void setBits(Object holder, long id, char type, boolean isStatic, long bits);

    static native Object getReference(Object holder, long id, boolean isStatic);

    static native void setReference(Object holder, long id, boolean isStatic, Object value);

    private static native MethodHandles.Lookup trustedLookup();
}
