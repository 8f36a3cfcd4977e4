package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import java.lang.invoke.MethodHandleInfo;
import java.lang.reflect.Modifier;

/** The field that an instruction names. Its values are as {@link Values} has them. */
final class FieldLink {
    final ClassCode owner;
    final String name;
    final char type;
    final boolean isStatic;
    final boolean isVolatile;
    private final String descriptor;
    /** 0 until the first access, since asking for it initialises the class. */
    private volatile long id;

    FieldLink(ClassCode user, Member member, boolean isStatic) {
        Class<?> named = user.classNamed(member.owner);
        Class<?> valueType = Linker.fieldType(user, member);
        MethodHandleInfo info;
        try {
            info = Jvm.TRUSTED.revealDirect(isStatic ? Jvm.TRUSTED.findStaticGetter(named, member.name, valueType)
                    : Jvm.TRUSTED.findGetter(named, member.name, valueType));
        } catch (ReflectiveOperationException failed) {
            throw Linker.errorFor(failed);
        }
        owner = ClassCode.of(info.getDeclaringClass());
        name = member.name;
        descriptor = member.descriptor;
        type = Values.letterOf(valueType);
        this.isStatic = isStatic;
        isVolatile = Modifier.isVolatile(info.getModifiers());
    }

    // The holder of a static field is its class. Only one of bits and reference counts, by the field's type.

    long bits(Object holder) {
        return type == 'L' ? 0 : Jvm.getBits(holder, id(), type, isStatic);
    }

    Object reference(Object holder) {
        return type == 'L' ? Jvm.getReference(holder, id(), isStatic) : null;
    }

    void set(Object holder, long bits, Object reference) {
        if (type == 'L') {
            Jvm.setReference(holder, id(), isStatic, reference);
        } else {
            Jvm.setBits(holder, id(), type, isStatic, bits);
        }
    }

    private long id() {
        if (id == 0) {
            id = Jvm.fieldId(owner.type, name, descriptor, isStatic);
        }
        return id;
    }
}
