package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.chain.Warnings;
import java.lang.reflect.Field;
import java.util.Objects;

/** Reflective access to the fields of the user's objects. */
final class Fields {
    private Fields() {
    }

    /** Makes a field accessible. That fails, with a warning, only in a closed module with no native library. */
    static boolean open(Field field) {
        Class<?> owner = field.getDeclaringClass();
        boolean opened = LoadedCode.open(field);
        if (!opened && Warnings.isFirst(owner, "not open")) {
            Module ours = Kernel.class.getModule();
            Warnings.give(new Diagnostic(SetupCodes.PACKAGE_NOT_OPEN, Diagnostic.Stage.LAUNCH,
                    "in Java, work items cannot treat " + owner.getName() + "." + field.getName() + " as they do on "
                            + "a device, since its module does not open it and the native library is not loaded",
                    "Add `opens " + owner.getPackageName() + (ours.isNamed() ? " to " + ours.getName() : "")
                            + ";` to module-info.java."));
        }
        return opened;
    }

    static boolean isLocalArray(Field field) {
        return field.getType().isArray()
                && (field.getName().endsWith(Kernel.LOCAL_SUFFIX) || field.isAnnotationPresent(Kernel.Local.class));
    }

    static boolean isPrivateArray(Field field) {
        return field.getType().isArray() && (field.getName().contains(Kernel.PRIVATE_SUFFIX)
                || field.isAnnotationPresent(Kernel.PrivateMemorySpace.class));
    }

    /** Whether two values of a field are the same number, or the same object. */
    static boolean isSame(Field field, Object one, Object other) {
        return field.getType().isPrimitive() ? Objects.equals(one, other) : one == other;
    }

    static Object read(Field field, Object from) {
        try {
            return field.get(from);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("cannot read " + field, e);
        }
    }

    static void write(Field field, Object to, Object value) {
        try {
            field.set(to, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("cannot assign " + field, e);
        }
    }
}
