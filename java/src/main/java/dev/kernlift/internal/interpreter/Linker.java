package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Member;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/** Resolves the constants of a method as the JVM does, with the rights of the method's own class. */
final class Linker {
    private static final MethodType SPREAD = MethodType.methodType(Object.class, Object[].class);

    private Linker() {
    }

    /** The class, literal or dynamic constant that an instruction names. */
    static Object constantOf(Routine routine, Op op) throws Throwable {
        Object link = op.link;
        if (link == null) {
            link = constant(routine, op.instruction.constant());
            op.link = link;
        }
        return link;
    }

    static Object constant(Routine routine, int index) throws Throwable {
        ClassOutline outline = routine.code.outline;
        ClassCode owner = routine.owner;
        switch (outline.kindOf(index)) {
            case CLASS: return owner.classNamed(outline.textOf(index));
            case METHOD_TYPE: return owner.methodType(outline.textOf(index));
            case METHOD_HANDLE: return handle(owner, outline.referenceKind(index), outline.member(index));
            case DYNAMIC: return bootstrap(routine, index, fieldType(owner, outline.member(index)));
            default: return outline.literal(index);
        }
    }

    /** Calls the bootstrap method of a call site or of a dynamic constant, which has this type. */
    static Object bootstrap(Routine routine, int index, Object type) throws Throwable {
        int[] constants = routine.code.outline.bootstrapOf(index);
        List<Object> arguments =
                new ArrayList<>(List.of(routine.owner.lookup(), routine.code.outline.member(index).name, type));
        for (int position = 1; position < constants.length; position++) {
            arguments.add(constant(routine, constants[position]));
        }
        return ((MethodHandle) constant(routine, constants[0])).invokeWithArguments(arguments);
    }

    static Class<?> fieldType(ClassCode user, Member field) {
        return user.methodType("()" + field.descriptor).returnType();
    }

    /** A handle that does what an instruction of the caller would. The kinds are those of {@link MethodHandleInfo}. */
    static MethodHandle handle(ClassCode caller, int kind, Member member) {
        Class<?> owner = caller.classNamed(member.owner);
        // Some JDKs take an array's clone() for Object's protected one.
        MethodHandles.Lookup lookup = owner.isArray() ? Jvm.TRUSTED : caller.lookup();
        MethodType type = caller.methodType(member.descriptor);
        try {
            switch (kind) {
                case MethodHandleInfo.REF_invokeStatic: return lookup.findStatic(owner, member.name, type);
                case MethodHandleInfo.REF_newInvokeSpecial: return lookup.findConstructor(owner, type);
                case MethodHandleInfo.REF_invokeSpecial:
                    return lookup.findSpecial(owner, member.name, type, caller.type);
                default: return lookup.findVirtual(owner, member.name, type);
            }
        } catch (ReflectiveOperationException failed) {
            throw errorFor(failed);
        }
    }

    /** The same handle, taking its boxed arguments in one array. */
    static MethodHandle spread(MethodHandle handle) {
        return handle.asFixedArity().asSpreader(Object[].class, handle.type().parameterCount()).asType(SPREAD);
    }

    /** What the JVM throws where a lookup throws this. */
    static LinkageError errorFor(ReflectiveOperationException failed) {
        return failed.getCause() instanceof LinkageError
                ? (LinkageError) failed.getCause() : new IllegalAccessError(failed.getMessage());
    }
}
