package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;

/** An instruction that makes a lambda from its captures. One that joins strings is linked in the same way. */
public final class LambdaSite {
    /** For whatever the host derives from the site. Null at first. */
    public volatile Object derived;
    /** For whatever the host remembers of a call with its lambda. Null at first. */
    public volatile WeakReference<?> recent;
    final char[] parameters;
    /** Whether the next instruction takes the lambda, and has the name of a launch. */
    final boolean mayFeedLaunch;
    private final Routine routine;
    private final int constant;
    private final MethodType type;
    private final MethodHandle factory;

    LambdaSite(Routine routine, Op op, Host host) throws Throwable {
        this.routine = routine;
        constant = op.instruction.constant();
        type = routine.owner.methodType(op.instruction.member.descriptor);
        parameters = Values.lettersOf(type);
        factory = Linker.spread(((CallSite) Linker.bootstrap(routine, constant, type)).getTarget());
        Op call = op.next;
        mayFeedLaunch = !joinsStrings() && call.instruction.isCall() && call.opcode != Opcodes.INVOKEDYNAMIC
                && call.pops > 0 && host.mayLaunch(call.instruction.member);
    }

    /** The types of the captures, and the interface as the result. */
    public MethodType type() {
        return type;
    }

    /** The method of the interface. */
    public Member interfaceMethod() {
        return new Member(null, outline().member(constant).name, outline().textOf(bootstrap()[1]));
    }

    /** The method that has the lambda's code. */
    public Member body() {
        return outline().member(bootstrap()[2]);
    }

    /** How that method is called, as {@link MethodHandleInfo} numbers the kinds. */
    public int bodyKind() {
        return outline().referenceKind(bootstrap()[2]);
    }

    /** The rights of the class that has the instruction. */
    public MethodHandles.Lookup lookup() {
        return routine.owner.lookup();
    }

    boolean joinsStrings() {
        return type.returnType() == String.class;
    }

    Object make(Object[] captures) throws Throwable {
        return factory.invokeExact(captures);
    }

    private ClassOutline outline() {
        return routine.code.outline;
    }

    private int[] bootstrap() {
        return outline().bootstrapOf(constant);
    }
}
