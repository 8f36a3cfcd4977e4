package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.Opcodes;
import java.util.function.Consumer;

/**
 * Runs Java code an instruction at a time, so that a {@link Host} sees each of its accesses to memory. The code works
 * on the program's real objects, and its stores are journalled, so it may run ahead of launches that can still fail.
 *
 * <p>Whatever cannot be taken back or seen into is left to the JVM, once the host has released its arrays: native and
 * synchronized code, volatile fields, class initialisers, and most of the JDK. So no other thread that is free of races
 * can see a store that is taken back. A call that turns out to need the JVM for the most part is <em>abandoned</em>:
 * its stores are taken back, and the JVM makes it from the start. For one thread.
 */
public final class Interpreter {
    static final String RUNS_LONG = "runs long in Java";

    private static final Member START = new Member(null, "run", "(Ljava/lang/Runnable;)V");
    private static final int POLL_INSTRUCTIONS = 4096;
    /** What a method may take before the JVM runs it instead: half a millisecond, or 50 if it makes launches. */
    private static final long ALLOWANCE = 50_000;
    private static final long ALLOWANCE_WITH_LAUNCHES = 5_000_000;
    /** Half a second's worth. */
    private static final long SLOW = 50_000_000;
    /** What each launch adds to each of those. */
    private static final long LAUNCH_CREDIT = 10_000;
    private static final int MOST_JOURNALLED = 1 << 17;
    /** Threads may race to read it, since any copy will do. */
    private static volatile Routine startRoutine;

    private final Host host;
    private final Journal journal = new Journal();
    private final Frames frames = new Frames();
    private final Heap heap;
    private final Calls calls;
    /** Null once the outermost method has ended. */
    private Frame frame;
    /** The exception with which it ended. */
    private Throwable uncaught;
    private long instructions;
    private long nextPoll = POLL_INSTRUCTIONS;
    private long releaseCost;
    private long launches;
    /** Counts the events behind which no call can be abandoned. */
    private long pins;
    private long generation;
    private long rewinds;
    private boolean hasPromises;
    private boolean hasToldOfSlowLoop;
    /** The call that the JVM is to make next, and why. */
    private Op forJvm;
    private String whyForJvm;

    /** Unwinds an instruction, once the interpreter has been put in another state. */
    private static final class Restart extends Error {
        private static final long serialVersionUID = 1L;

        Restart() {
            super(null, null, false, false);
        }
    }

    /** Needs: {@link Jvm#isSuitable}. */
    public Interpreter(Host host) {
        this.host = host;
        heap = new Heap(this, host, journal, frames);
        calls = new Calls(this, host, heap);
    }

    /** Runs the code, and has the host release its arrays. Gives what the code threw, or null. */
    public Throwable run(Runnable code) {
        enter(startRoutine()).references[0] = code;
        while (true) {
            try {
                while (frame != null) {
                    step(frame);
                }
                host.release(null);
                return uncaught;
            } catch (Restart restarted) {
                continue;
            } catch (Throwable thrown) {
                if (frame == null) {
                    return thrown;
                }
                unwind(thrown);
            }
        }
    }

    /** The innermost line of the program's own, such as {@code Heat.java:12}; or null. */
    public String place() {
        return frame == null ? null : Traces.placeIn(frame, frame.op);
    }

    /** Gives each object and promise that the frames refer to. */
    public void forEachReference(Consumer<Object> use) {
        forEachReference(frame, use);
    }

    /**
     * Goes back to a launch, for the JVM to make it.
     *
     * @param reason continues "calls Parallel.forEach(), which"
     * @return what the host must throw at once
     */
    public Error redoInJvm(Savepoint start, String reason) {
        restore(start);
        forJvm = start.call;
        whyForJvm = reason;
        return new Restart();
    }

    /** Goes back to a launch. The host must then throw that launch's exception. */
    public void returnTo(Savepoint start) {
        restore(start);
        frame.op = start.call;
    }

    /** How often it has gone back to a launch. */
    public long rewinds() {
        return rewinds;
    }

    /** Takes back the stores since a launch, and allocates nothing. Nothing can be interpreted afterwards. */
    public void takeBackStoresSince(Savepoint start) {
        journal.undoAfter(start.stores);
    }

    /** Whether the running call may yet be abandoned with some gain, so that the host should not {@link #pin} it. */
    public boolean mayAbandon() {
        return frame.isInConstructor
                || frame.pinsBefore == pins && (frame.routine.hasLoop || frame.routine.owner.isOfJdk);
    }

    /** Says that the running calls have done something that cannot be taken back by itself. */
    public void pin() {
        pins++;
    }

    /** Has the host release its arrays, for the JVM to do something that continues "this line". */
    public void leave(String reason) {
        Frame outermost = null;
        for (Frame each = frame; each != null && each.isInConstructor; each = each.caller) {
            outermost = each;
        }
        // The JDK's code is best run whole. A lambda's class only hands a call on.
        for (Frame each = outermost == null ? frame : outermost.caller; each.pinsBefore == pins
                && (each.routine.owner.isOfJdk || each.routine.owner.isHidden); each = each.caller) {
            outermost = each;
        }
        if (outermost != null) {
            throw abandon(outermost, reason);
        }
        host.release(reason);
        frames.letGo();
        pin();
        journal.clear();
    }

    static void forEachReference(Frame top, Consumer<Object> use) {
        for (Frame each = top; each != null; each = each.caller) {
            for (int slot = 0; slot < each.top; slot++) {
                if (each.references[slot] != null) {
                    use.accept(each.references[slot]);
                }
            }
        }
    }

    Routine startRoutine() {
        if (startRoutine == null) {
            startRoutine = (Routine) ClassCode.of(Start.class).method(START, host);
        }
        return startRoutine;
    }

    Frame frame() {
        return frame;
    }

    Frame enter(Routine routine) {
        Frame entered = frames.take(routine.slots);
        entered.enter(routine, frame);
        entered.instructionsBefore = instructions;
        entered.launchesBefore = launches;
        entered.pinsBefore = pins;
        entered.storesBefore = journal.size();
        entered.generation = generation;
        frame = entered;
        return entered;
    }

    /** The state now, where this instruction is the call that follows. */
    Savepoint save(Op call) {
        frame.generation = ++generation;
        return new Savepoint(copyOf(frame), call, journal.size());
    }

    /** Takes back what has been done to the frame since a savepoint, where nothing else has changed. */
    void resumeFrameOf(Savepoint start) {
        generation++;
        frame = copyOf(start.frame);
    }

    void noteLaunch(Object result) {
        launches++;
        hasPromises |= result instanceof Promise;
        pins++;
    }

    boolean isForJvm(Op call) {
        return forJvm == call;
    }

    /** Why the JVM is to make this call, or null. It answers once. */
    String reasonToCallInJvm(Op call) {
        if (forJvm != call) {
            return null;
        }
        forJvm = null;
        return whyForJvm;
    }

    void initialise(ClassCode code) {
        if (code.isInitialised()) {
            return;
        }
        if (code.hasInitialiser()) {
            leave("initialises " + code.type.getName());
        }
        try {
            Class.forName(code.type.getName(), true, code.type.getClassLoader());
        } catch (ClassNotFoundException absent) {
            throw new NoClassDefFoundError(code.type.getName());
        }
    }

    void makeRoomInJournal() {
        if (journal.size() >= MOST_JOURNALLED || host.isCrowded()) {
            leave("has stored or allocated much");
        }
    }

    long allowanceOf(Routine routine) {
        return (routine.launches ? ALLOWANCE_WITH_LAUNCHES : ALLOWANCE) + releaseCost;
    }

    /** Replaces the operands that are promises and known by their values. Says whether any promise is left. */
    boolean settleOperands(Frame current) {
        return hasPromises && resolveOperands(current, false);
    }

    void forceOperands(Frame current) {
        if (hasPromises) {
            resolveOperands(current, true);
        }
    }

    /** Finishes the instruction with a promise of its result, if the host makes one. */
    boolean promise(Frame current, String operation, char[] operands, char result) {
        Promise promise = host.combine(operation, result, current.boxOperands(operands));
        if (promise != null) {
            current.finish(0, promise);
        }
        return promise != null;
    }

    private boolean resolveOperands(Frame current, boolean waits) {
        boolean isAnyLeft = false;
        for (int slot = current.operands(); slot < current.top; slot++) {
            Promise promise = current.references[slot] instanceof Promise ? (Promise) current.references[slot] : null;
            if (promise != null && (waits || promise.isKnown())) {
                current.bits[slot] = Values.unbox(host.force(promise));
                current.references[slot] = null;
            } else {
                isAnyLeft |= promise != null;
            }
        }
        return isAnyLeft;
    }

    private void step(Frame current) throws Throwable {
        // Only here is no savepoint on its way to the host.
        if (frames.needsSweep()) {
            frames.sweep(current, host);
        }
        instructions += Operands.run(current, nextPoll - instructions);
        if (instructions >= nextPoll) {
            poll();
            return;
        }
        instructions++;
        int opcode = current.op.opcode;
        if (opcode == Opcodes.INVOKEDYNAMIC) {
            calls.invokeDynamic(current);
        } else if (opcode <= Opcodes.LDC2_W) {
            Object constant = Linker.constantOf(current.routine, current.op);
            current.finishWith(constant instanceof Number ? 'J' : 'L', constant);
        } else if (opcode >= Opcodes.POP && opcode <= Opcodes.SWAP) {
            Operands.shuffle(current);
        } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
            leaveFrame(current);
        } else if (current.op.instruction.isCall()) {
            calls.invoke(current);
        } else if (!settleOperands(current) || !promiseResult(current)) {
            stepOnValues(current, opcode);
        }
    }

    /** Finishes an instruction that has promises among its operands, or else forces them. Says which. */
    private boolean promiseResult(Frame current) {
        int opcode = current.op.opcode;
        if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE && heap.storeElementLater(current)) {
            return true;
        }
        String operation = Arithmetic.operationOf(opcode);
        if (operation != null
                && promise(current, operation, Arithmetic.operandsOf(opcode), Arithmetic.typeOf(opcode))) {
            return true;
        }
        forceOperands(current);
        return false;
    }

    private void stepOnValues(Frame current, int opcode) throws Throwable {
        if (opcode <= Opcodes.SALOAD) {
            heap.loadElement(current);
        } else if (opcode <= Opcodes.SASTORE) {
            heap.storeElement(current);
        } else if (opcode <= Opcodes.DCMPG) {
            current.finish(Arithmetic.evaluate(current), null);
        } else if (opcode <= Opcodes.LOOKUPSWITCH) {
            Operands.select(current);
        } else if (opcode <= Opcodes.PUTFIELD) {
            heap.accessField(current);
        } else if (opcode == Opcodes.ATHROW) {
            throw (Throwable) NullChecks.target(current);
        } else {
            heap.makeOrTest(current);
        }
    }

    private void leaveFrame(Frame done) {
        done.routine.launches |= done.launchesBefore != launches;
        // A recursion has no loop at which a poll would find it.
        if (done.caller != null && done.caller.routine == done.routine && debtOf(done) > allowanceOf(done.routine)) {
            done.routine.noteLongRun(debtOf(done));
        }
        frame = own(done.caller);
        if (frame == null) {
            return;
        }
        if (done.routine.isConstructor) {
            frame.replace(frame.references[frame.operands()], done.references[0]);
        }
        int slot = done.operands();
        boolean hasResult = done.op.pops > 0;
        frame.finish(hasResult ? done.bits[slot] : 0, hasResult ? done.references[slot] : null);
    }

    private void unwind(Throwable first) {
        Throwable thrown = first;
        try {
            Traces.correct(thrown, frame);
        } catch (OutOfMemoryError | StackOverflowError ignored) {
            // The program's handlers matter more than its stack trace.
        }
        while (frame != null) {
            Op handler = null;
            try {
                handler = frame.routine.handlerFor(frame.op, thrown);
            } catch (LinkageError absent) {
                thrown = absent;
            }
            if (handler != null) {
                frame.top = frame.routine.locals + 1;
                frame.references[frame.top - 1] = thrown;
                frame.op = handler;
                return;
            }
            frame = own(frame.caller);
        }
        uncaught = thrown;
    }

    /** The frame, or a copy of it if a savepoint may share it. */
    private Frame own(Frame shared) {
        return shared == null || shared.generation == generation ? shared : copyOf(shared);
    }

    private Frame copyOf(Frame original) {
        Frame copy = frames.take(original.bits.length);
        copy.copy(original);
        copy.generation = generation;
        return copy;
    }

    private void restore(Savepoint start) {
        journal.undoAfter(start.stores);
        resumeFrameOf(start);
        rewinds++;
        uncaught = null;
        forJvm = null;
        pin();
    }

    private Restart abandon(Frame call, String reason) {
        journal.undoAfter(call.storesBefore);
        frame = own(call.caller);
        forJvm = frame.op;
        whyForJvm = reason;
        return new Restart();
    }

    /** Finds the innermost loop that has taken longer than its launches make up for. */
    private void poll() {
        nextPoll = instructions + POLL_INSTRUCTIONS;
        releaseCost = host.poll();
        for (Frame each = frame; each != null; each = each.caller) {
            Routine routine = each.routine;
            routine.launches |= each.launchesBefore != launches;
            if (routine.hasLoop && debtOf(each) > allowanceOf(routine) * (each == frame ? 1 : 2)) {
                routine.noteLongRun(debtOf(each));
                if (each.pinsBefore == pins) {
                    throw abandon(each, RUNS_LONG);
                }
                if (debtOf(each) > SLOW && !hasToldOfSlowLoop) {
                    hasToldOfSlowLoop = true;
                    host.noteSlowLoop(routine.owner.type, Traces.placeIn(each, each.op));
                }
            }
            if (routine.launches) {
                return;
            }
        }
    }

    private long debtOf(Frame call) {
        return instructions - call.instructionsBefore - LAUNCH_CREDIT * (launches - call.launchesBefore);
    }
}
