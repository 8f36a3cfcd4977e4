package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;

/** The method that an instruction calls. */
final class CallLink {
    private static final WeakReference<Callee> NONE = new WeakReference<>(null);

    final Callee named;
    /** The letters of the arguments, with any receiver first. */
    final char[] parameters;
    final char result;
    final boolean isConstructor;
    final boolean isStatic;
    /** Whether the host wants its calls. */
    final boolean isWatched;
    private final ClassCode caller;
    private final Member member;
    private final MethodType type;
    private final int opcode;
    private volatile MethodHandle handle;
    /** The last that was selected for an object of its own class. That class may be unloaded before the caller. */
    private volatile WeakReference<Callee> recent = NONE;

    CallLink(ClassCode caller, Op op, Host host) {
        this.caller = caller;
        member = op.instruction.member;
        opcode = op.opcode;
        isStatic = opcode == Opcodes.INVOKESTATIC;
        isConstructor = "<init>".equals(member.name);
        type = caller.methodType(member.descriptor);
        Class<?> owner = caller.classNamed(member.owner);
        boolean callsSuper = opcode == Opcodes.INVOKESPECIAL && !isConstructor && !owner.isInterface()
                && owner != caller.type && owner.isAssignableFrom(caller.type);
        named = Callee.find(callsSuper ? caller.type.getSuperclass() : owner, member, type, isStatic);
        parameters = Values.lettersOf(isStatic ? type : type.insertParameterTypes(0, Object.class));
        result = Values.letterOf(type.returnType());
        isWatched = opcode != Opcodes.INVOKESPECIAL && host.watches(named.owner.type, member.name);
    }

    /** What it runs on this receiver, which is ignored for a static method. */
    Callee select(Object receiver) {
        if (opcode == Opcodes.INVOKESPECIAL || isStatic || named.isFixed()) {
            return named;
        }
        Class<?> exact = receiver.getClass();
        Callee callee = recent.get();
        if (callee == null || callee.owner.type != exact) {
            callee = named.selectIn(exact, type);
            // A concurrent collector spares a stale entry for as long as it is being read.
            recent = callee.owner.type == exact ? new WeakReference<>(callee) : NONE;
        }
        return callee;
    }

    /** Has the JVM make the call. A constructor takes no receiver, and gives its object. */
    Object call(Object[] arguments) throws Throwable {
        if (handle == null) {
            int kind = isStatic ? MethodHandleInfo.REF_invokeStatic
                    : isConstructor ? MethodHandleInfo.REF_newInvokeSpecial
                    : opcode == Opcodes.INVOKESPECIAL ? MethodHandleInfo.REF_invokeSpecial
                    : MethodHandleInfo.REF_invokeVirtual;
            handle = Linker.spread(Linker.handle(caller, kind, member));
        }
        return handle.invokeExact(arguments);
    }
}
