package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/**
 * The instructions that call. A call goes to the host if that takes it, is interpreted if it can be, and otherwise is
 * made by the JVM: at once if it is pure, and else after the host has released its arrays.
 */
final class Calls {
    /** A deeper call is the JVM's, which then counts the stack as it always does. */
    private static final int MOST_DEPTH = 200;
    private static final String CALLS = "calls ";
    private static final Member FINALIZE = new Member(null, "finalize", "()V");

    private final Interpreter interpreter;
    private final Host host;
    private final Heap heap;

    Calls(Interpreter interpreter, Host host, Heap heap) {
        this.interpreter = interpreter;
        this.host = host;
        this.heap = heap;
    }

    /** From {@code invokevirtual} to {@code invokeinterface}. */
    void invoke(Frame frame) throws Throwable {
        CallLink link = linkOf(frame, frame.op);
        Object receiver = link.isStatic ? null : NullChecks.target(frame);
        String reason = interpreter.reasonToCallInJvm(frame.op);
        if (reason == null && link.isWatched && offer(frame, link, null)) {
            return;
        }
        Callee callee = link.select(receiver);
        boolean isEmptyConstructor = callee.owner.type == Object.class && link.isConstructor;
        if (reason != null) {
            callInJvm(frame, link, callee, reason);
        } else if (isEmptyConstructor && !(receiver instanceof Heap.Unconstructed)) {
            frame.finish(0, null);
        } else if (callee.isPure || isEmptyConstructor) {
            callPure(frame, link, callee);
        } else if (!runBuiltIn(frame, link, callee)) {
            enter(frame, link, callee, receiver);
        }
    }

    /**
     * {@code invokedynamic}. A lambda that goes straight into a launch is seen by nothing else, so it may capture
     * promises, and the arrays that it captures do not escape.
     */
    void invokeDynamic(Frame frame) throws Throwable {
        Op op = frame.op;
        if (op.link == null) {
            op.link = new LambdaSite(frame.routine, op, host);
        }
        LambdaSite site = (LambdaSite) op.link;
        if (site.mayFeedLaunch && feedsLaunch(frame) && offerWithLambda(frame, site)) {
            return;
        }
        Frame current = interpreter.frame();
        interpreter.forceOperands(current);
        Object[] captures = current.boxOperands(site.parameters);
        for (Object capture : captures) {
            host.escapes(capture);
            if (site.joinsStrings() && capture != null && !Library.isValue(capture.getClass())) {
                interpreter.leave("turns a " + capture.getClass().getSimpleName() + " into text");
            }
        }
        current.finish(0, heap.made(site.make(captures)));
    }

    private boolean feedsLaunch(Frame frame) {
        Op call = frame.op.next;
        return linkOf(frame, call).isWatched && !frame.isInConstructor && !interpreter.isForJvm(call);
    }

    private boolean offerWithLambda(Frame frame, LambdaSite site) throws Throwable {
        boolean hasPromises = interpreter.settleOperands(frame);
        Savepoint start = interpreter.save(frame.op.next);
        if (host.repeat(start)) {
            interpreter.noteLaunch(null);
            frame.finish(0, null);
            frame.finish(0, null);
            return true;
        }
        Object[] captures = frame.boxOperands(site.parameters);
        Object lambda = hasPromises ? host.bind(site, captures, start) : site.make(captures);
        if (lambda == null) {
            return false;
        }
        frame.finish(0, lambda);
        if (offer(frame, linkOf(frame, frame.op), start)) {
            return true;
        }
        interpreter.resumeFrameOf(start);
        return false;
    }

    /** A constructor makes no launch wait, so that it can always be started again in the JVM. */
    private boolean offer(Frame frame, CallLink link, Savepoint earlier) {
        if (frame.isInConstructor) {
            return false;
        }
        interpreter.forceOperands(frame);
        Savepoint start = earlier != null ? earlier : interpreter.save(frame.op);
        Object[] arguments = frame.boxOperands(link.parameters);
        Object result = host.take(link.named.owner.type, link.named.name.name, arguments, start);
        if (result == Host.NOT_TAKEN) {
            return false;
        }
        interpreter.noteLaunch(result);
        frame.finishWith(link.result, result);
        return true;
    }

    private void callPure(Frame frame, CallLink link, Callee callee) throws Throwable {
        if (callee.owner.type == Math.class && interpreter.settleOperands(frame)
                && interpreter.promise(frame, callee.name.name, link.parameters, link.result)) {
            return;
        }
        call(frame, link);
        // Class.cast gives what it was given. Any other array comes from the call itself.
        if (link.result == 'L' && callee.owner.type != Class.class && frame.references[frame.top - 1] != null) {
            heap.made(frame.references[frame.top - 1]);
        }
    }

    /** Runs the few native methods that ordinary code leans on, and says whether this was one. */
    private boolean runBuiltIn(Frame frame, CallLink link, Callee callee) throws Throwable {
        Class<?> owner = callee.owner.type;
        String name = callee.name.name;
        int slot = frame.operands();
        if (Library.readsClock(owner, name)) {
            host.beforeClock();
            call(frame, link);
            return true;
        }
        if (!link.isStatic && SelfContained.covers(frame.references[slot], callee)) {
            interpreter.forceOperands(frame);
            heap.journalStateOf(frame.references[slot]);
            callPure(frame, link, callee);
            return true;
        }
        if (owner == System.class && "arraycopy".equals(name) && heap.copy(frame.references[slot],
                (int) frame.bits[slot + 1], frame.references[slot + 2], (int) frame.bits[slot + 3],
                (int) frame.bits[slot + 4])) {
            frame.finish(0, null);
            return true;
        }
        boolean clonesArray = owner == Object.class && "clone".equals(name)
                && frame.references[slot].getClass().isArray();
        Object clone = clonesArray ? heap.cloneOf(frame) : null;
        if (clone != null) {
            frame.finish(0, clone);
        }
        return clone != null;
    }

    private void enter(Frame frame, CallLink link, Callee callee, Object receiver) throws Throwable {
        boolean isBatch = link.isStatic && host.startsBatch(callee.owner.type, callee.name.name)
                && frame.references[frame.operands()] != null;
        Object method = frame.depth >= MOST_DEPTH ? "is nested too deeply" : isBatch ? interpreter.startRoutine()
                : link.isWatched && !callee.owner.isOfJdk ? "cannot be queued here"
                : callee.isPlain ? callee.code(host) : "Kernlift cannot see into";
        boolean isNew = receiver instanceof Heap.Unconstructed;
        if (isNew && method instanceof Routine && hasFinalizer(callee.owner.type)) {
            method = "has a finalizer";
        }
        if (!(method instanceof Routine)) {
            callInJvm(frame, link, callee, (String) method);
            return;
        }
        Routine routine = (Routine) method;
        if (routine.isResting() && routine.takesRest(interpreter.allowanceOf(routine))) {
            long launches = host.launchesOfProcess();
            callInJvm(frame, link, callee, Interpreter.RUNS_LONG);
            routine.launches |= host.launchesOfProcess() != launches;
            return;
        }
        if (link.isStatic) {
            interpreter.initialise(callee.owner);
        }
        Frame entered = interpreter.enter(routine);
        entered.takeSlots(0, frame, frame.operands(), frame.op.pops);
        if (isNew) {
            entered.references[0] = heap.made(Jvm.allocate(callee.owner.type));
        }
    }

    private static boolean hasFinalizer(Class<?> type) {
        MethodType none = MethodType.methodType(void.class);
        Callee finalizer = ClassCode.of(type).selections.computeIfAbsent(FINALIZE.signature(),
                signature -> Callee.find(type, FINALIZE, none, false));
        return finalizer.owner.type != Object.class;
    }

    private void callInJvm(Frame frame, CallLink link, Callee callee, String why) throws Throwable {
        String reason = callee.owner.isHidden && why.startsWith(CALLS) ? why : CALLS + callee + ", which " + why;
        interpreter.leave(reason);
        if (!callee.owner.isOfJdk && (callee.isPlain || link.isWatched)) {
            host.noteLeftToJvm(reason);
        }
        call(frame, link);
    }

    private void call(Frame frame, CallLink link) throws Throwable {
        interpreter.forceOperands(frame);
        Object[] arguments = frame.boxOperands(link.parameters);
        if (!link.isConstructor) {
            frame.finishWith(link.result, link.call(arguments));
            return;
        }
        Object made = link.call(Arrays.copyOfRange(arguments, 1, arguments.length));
        if (made instanceof Throwable) {
            Traces.correct((Throwable) made, frame);
        }
        frame.replace(arguments[0], made);
        frame.finish(0, null);
    }

    private CallLink linkOf(Frame frame, Op op) {
        if (op.link == null) {
            op.link = new CallLink(frame.routine.owner, op, host);
        }
        return (CallLink) op.link;
    }
}
